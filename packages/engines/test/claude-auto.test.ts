import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { begun, out, result, sessionOn, turn } from "./claude-helpers.ts"

const inAuto = out({ type: "system", subtype: "status", status: null, permissionMode: "auto" })
const refused = (decision_reason_code: string) =>
  out({ type: "system", subtype: "permission_denied", tool_name: "Bash", decision_reason_code })
const gaveUp = result({
  is_error: true,
  result: undefined,
  terminal_reason: "aborted_tools",
  stopped_by_permission_check: true,
  errors: ["[ede_diagnostic] result_type=user", "Too many actions were refused."],
})

it.scopedLive.each([
  [/does not run in this session/, [refused("auto_mode_no_check_in_session"), result({ is_error: true })]],
  [/does not run in this session/, [refused("auto_mode_stop_no_check_in_session"), gaveUp]],
  [/^Too many actions were refused/, [refused("other"), gaveUp]],
] as const)("a turn that auto mode spoils fails with %s", ([words, ending]) =>
  Effect.gen(function* () {
    const { session } = yield* sessionOn([...begun, inAuto, ...ending])
    expect((yield* turn(session)).end).toMatchObject({
      outcome: "error",
      failure: { message: expect.stringMatching(words) },
    })
  }),
)
