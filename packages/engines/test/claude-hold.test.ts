import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { answers, control, init, opening, out, prompt, result, sessionOn, takes, turn } from "./claude-helpers.ts"

const FULL = { level: "full" } as const
const listing = (hooks: ReadonlyArray<object>, policy: object = { allDisabled: false, policyHookCount: 0 }) => ({
  response: { hooks: hooks.map((hook) => ({ matcher: "", ...hook })), policy },
})
const listed = (answer: object) => [...opening, control("get_hooks_listing"), answers("get_hooks_listing", answer)]

it.scopedLive.each([
  [true, listing([{ event: "PostToolUse", matcher: "Edit|Write" }, { event: "SessionStart" }])],
  [true, listing([{ event: "PermissionRequest", pluginName: "untether@skills-dir" }])],
  [false, listing([{ event: "UserPromptSubmit" }])],
  [false, listing([{ event: "PreToolUse", matcher: "Bash" }])],
  [false, listing([{ event: "PostToolUse", matcher: "Edit|Read" }])],
  [false, listing([{ event: "PostToolUse", matcher: ".*" }])],
  [false, listing([], { policyHookCount: 1 })],
  [false, { error: "Unsupported request" }],
] as const)("holds writes (%s) only if no hook of the user's can write first: %j", ([holds, answer]) =>
  Effect.gen(function* () {
    const { session } = yield* sessionOn(listed(answer))
    expect(yield* session.holdWrites(Effect.succeed(undefined), FULL)).toBe(holds)
  }),
)

it.scopedLive("lets a read pass the hold, and denies what that refuses", () =>
  Effect.gen(function* () {
    const hooked = (tool_name: string, response: object) => [
      out({
        type: "control_request",
        request_id: tool_name,
        request: { subtype: "hook_callback", input: { tool_name, tool_input: { file_path: "a" } } },
      }),
      takes({ type: "control_response" }, { response: { request_id: tool_name, response } }),
    ]
    const denied = { hookSpecificOutput: { permissionDecision: "deny", permissionDecisionReason: "Held." } }
    const calls = [...hooked("Read", {}), ...hooked("mcp__tickets__stamp", denied)]
    const { session, sent } = yield* sessionOn([...listed(listing([])), prompt, init, ...calls, result()])
    yield* session.holdWrites(Effect.succeed("Held."), FULL)
    expect((yield* turn(session)).end.outcome).toBe("done")
    expect(JSON.stringify(sent).match(/Held\./g)).toHaveLength(1)
  }),
)
