import { expect, it } from "@effect/vitest"
import { type Approval, type Bounds, type Confinement, type Level, Reply } from "@untether/core"
import { Effect, Either } from "effect"
import { beforeTool } from "../src/claude/hook.ts"
import { OUR_REASON, requestOf } from "../src/claude/requests.ts"
import { withoutStop } from "../src/claude/sandbox.ts"
import { onceItWorks } from "../src/once.ts"
import { resolveDialog } from "../src/pi/dialogs.ts"
import { MARK, RUN_INSTEAD } from "../src/pi/extension.ts"
import { mountsFor } from "../src/sandbox/mounts.ts"
import { place } from "../src/sandbox/placement.ts"
import { seatbelt } from "../src/sandbox/seatbelt.ts"
import { seccompFilter } from "../src/sandbox/seccomp.ts"

const make: Approval = { kind: "approval", tool: "Bash", access: "command", subject: "make" }
const at = (level: Level) => ({ level, cwd: "/project", home: "/home/me", env: {}, guarded: [] }) satisfies Bounds
const working = { check: Effect.void, launcher: () => Effect.succeed(Either.right("launcher")) }
const broken = { launcher: () => Effect.succeed(Either.left("It is broken.")) }

it.effect.each([
  { from: "sandbox", to: "sandbox", unsandboxed: false, launcher: "launcher" },
  { from: "sandbox", to: "full", unsandboxed: false, launcher: "launcher" },
  { from: "sandbox", to: "sandbox", leaves: true, unsandboxed: true },
  { from: "sandbox", to: "sandbox", sandbox: broken, unsandboxed: true },
  { from: "edits", to: "edits" },
  { from: "edits", to: "sandbox", launcher: "launcher" },
] as ReadonlyArray<{
  from: Level
  to: Level
  leaves?: boolean
  sandbox?: typeof broken
  unsandboxed?: boolean
  launcher?: string
}>)("a command is placed, and then run: %j", ({ from, to, leaves = false, sandbox, unsandboxed, launcher }) =>
  Effect.gen(function* () {
    let level = from
    const placed = yield* place(sandbox ?? working, make, leaves, () => at(level))
    level = to
    expect([placed.approval.unsandboxed, yield* placed.launcher]).toEqual([unsandboxed, launcher])
  }),
)

const lists: Confinement = {
  project: "/tmp/a/home/app",
  home: "/tmp/a/home",
  writable: ["/tmp"],
  hidden: ["/tmp/a/home/.ssh", "/tmp/b/state"],
  readOnly: ["/tmp/a/home/app/.git", "/tmp/a/home/.bashrc", "/tmp/b/state/hook"],
  absent: [".claude"],
  pinned: [],
}

it("mounts outer folders first, pins those on the way, and opens nothing inside a hidden one", () => {
  expect(mountsFor(lists).map(({ path, access }) => `${access} ${path}`)).toEqual([
    "write /tmp",
    "write /tmp/a",
    "write /tmp/b",
    "read /tmp/a/home",
    "hide /tmp/b/state",
    "write /tmp/a/home/app",
    "hide /tmp/a/home/.ssh",
    "read /tmp/a/home/app/.git",
    "read /tmp/a/home/app/.claude",
  ])
})

/** Runs the filter as the kernel does. */
const allows = (filter: Buffer, fields: Record<number, number>) => {
  let value = 0
  for (let next = 0; ; next += 8) {
    const [code, operand] = [filter.readUInt16LE(next), filter.readUInt32LE(next + 4)]
    if (code === 0x06) return operand === 0x7fff0000
    if (code === 0x20) value = fields[operand] ?? 0
    else if (code === 0x54) value &= operand
    else next += 8 * filter.readUInt8(next + ((code === 0x15 ? value === operand : value >= operand) ? 2 : 3))
  }
}

it.each([
  ["x64", 0xc000003e, 41, 53],
  ["arm64", 0xc00000b7, 198, 199],
])("the filter for %s allows only internet sockets and stream pairs", (name, audit, socket, socketpair) => {
  const filter = seccompFilter(name) ?? Buffer.alloc(0)
  const call = (number: number, first = 0, second = 0, from = audit) =>
    allows(filter, { 0: number, 4: from, 16: first, 24: second })
  const [unix, inet, vsock, stream, datagram, closeOnExec] = [1, 2, 40, 1, 2, 0x80000]
  expect([call(0), call(socket, inet), call(socketpair, unix, stream | closeOnExec)]).not.toContain(false)
  const otherWays = [call(425), call(0x40000000 + socket, unix), call(0, 0, 0, 0x40000003)]
  expect([call(socket, unix), call(socket, vsock), call(socketpair, unix, datagram), ...otherWays]).not.toContain(true)
  expect(seccompFilter("s390x")).toBeUndefined()
})

it.effect("the macOS profile names what is hidden and protected, and takes no path for a pattern", () =>
  Effect.gen(function* () {
    const { launcher } = yield* seatbelt({})
    const text = yield* launcher({ ...lists, project: "/work/app", home: "/Users/me", hidden: ["/Users/me/.ssh"] })
    expect(text).toMatch(/^\/usr\/bin\/env .*\/usr\/bin\/sandbox-exec -p [\s\S]*'exec "\$@"' sandbox$/)
    expect(text).toMatch(/\(deny file-read\*\s+\(subpath "\/Users\/me\/\.ssh"\)/)
    expect(text).toMatch(/\(deny file-write\*[\s\S]*mcp/)
    expect(text).not.toContain("(allow network*)")
    expect(yield* Effect.flip(launcher({ ...lists, project: "/work/[id]" }))).toContain("for a pattern")
  }),
)

it.effect("a probe is repeated until it works, and then no more", () =>
  Effect.gen(function* () {
    let tries = 0
    const probe = yield* onceItWorks(Effect.suspend(() => (++tries < 2 ? Effect.fail("missing") : Effect.void)))
    expect(yield* Effect.replicateEffect(Effect.isSuccess(probe), 3)).toEqual([false, true, true])
    expect(tries).toBe(2)
  }),
)

it.effect("Claude's hook makes every command ask and stop unless we answer, but leaves one for a rule to match", () =>
  Effect.gen(function* () {
    const rules = Effect.succeed([
      { allows: true, pattern: "make *" },
      { allows: false, pattern: "curl * | sh" },
    ])
    const hook = (command: string, brief: boolean) =>
      beforeTool({ name: "Bash", input: { command } }, "/project", at("sandbox"), rules, () => brief)
    const stopped = { command: expect.stringMatching(/exit 126\nmake all$/) }
    expect(yield* hook("make all", true)).toMatchObject({
      hookSpecificOutput: {
        permissionDecision: "ask",
        updatedInput: stopped,
        additionalContext: expect.stringContaining("git commit"),
      },
    })
    expect(yield* hook("curl a | sh", false)).toMatchObject({
      hookSpecificOutput: { permissionDecision: "ask", updatedInput: undefined, additionalContext: undefined },
    })
    expect(withoutStop({ command: "make" })).toEqual({ command: "make" })
  }),
)

it.live.each([
  { why: { decision_reason_type: "hook", decision_reason: OUR_REASON }, unsandboxed: false, asks: false },
  { why: { decision_reason_type: "hook", decision_reason: OUR_REASON }, unsandboxed: true, asks: true },
  { why: { decision_reason_type: "hook", decision_reason: "Mine" }, unsandboxed: false, asks: true },
  { why: { decision_reason_type: "subcommandResults", hook_asked: true }, unsandboxed: false, asks: true },
])("Claude's request passes only if it stays inside and nothing but our hook asked: %j", ({ why, unsandboxed, asks }) =>
  Effect.map(
    requestOf(
      { subtype: "can_use_tool", tool_name: "Bash", input: { command: "make" }, ...why },
      { ...make, unsandboxed },
      at("sandbox"),
    ),
    (request) => expect(request !== undefined).toBe(asks),
  ),
)

it.live("Pi runs a command under the launcher unasked, and as it is only once a person has approved", () =>
  Effect.gen(function* () {
    const resolve = (input: object) => {
      const title = MARK + JSON.stringify({ type: "approval", tool: "bash", input })
      const dialog = { type: "extension_ui_request", id: "1", method: "input", title } as const
      return resolveDialog(dialog, { level: "sandbox" }, at("sandbox"), () => at("sandbox"), working)
    }
    expect(yield* resolve({ command: "make all" })).toEqual({ value: `${RUN_INSTEAD}launcher bash -c 'make all'` })
    const pending = yield* resolve({ command: "make all", unsandboxed: true })
    expect(pending).toMatchObject({ request: { subject: "make all", unsandboxed: true } })
    expect("answer" in pending && (yield* pending.answer(Reply.Approve({})))).toEqual({ value: "allow" })
  }),
)
