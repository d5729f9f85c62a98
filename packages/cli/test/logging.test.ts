import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { Cause, Effect } from "effect"
import { startLogging } from "../src/logging.ts"
import type { Machine } from "../src/machine.ts"
import { makeShell, Shell } from "../src/shell.ts"

const SECRET = 'a "quoted" secret'

const logged = Effect.fnUntraced(function* (env: Machine["env"], debug = false) {
  const cwd = yield* scratchFolder
  let text = ""
  const stderr = { write: (more: string) => (text += more) }
  const shell = yield* makeShell({ env, cwd, stderr, onSignal: () => {}, onStrayError: () => {} } as unknown as Machine)
  yield* shell.conceal([SECRET])
  yield* Effect.gen(function* () {
    yield* startLogging(debug)
    yield* Effect.logDebug("detail")
    yield* Effect.annotateLogs(Effect.logDebug("event"), { pipeline: true })
    yield* Effect.annotateLogs(Effect.logInfo(`said\n${SECRET}`), { held: { SECRET }, absent: undefined })
    yield* Effect.logError(Cause.die(new Error(`broke ${SECRET}`)))
  }).pipe(Effect.scoped, Effect.provideService(Shell, shell))
  expect(text).not.toContain("quoted")
  return { text, read: (name: string) => readFileSync(join(cwd, name), "utf8") }
})

it.scopedLive("by default it logs from info up, masked, with no stack or colour", () =>
  Effect.gen(function* () {
    const { text } = yield* logged({})
    expect(text).toMatch(/^\S+Z info said\n {2}•+ held=\{ SECRET: '•+' \}\n\S+ error broke •+\n$/)
  }),
)

it.scopedLive("the variables choose level, format and colour, and UNTETHER_ beats TAKOPI_", () =>
  Effect.gen(function* () {
    const { text } = yield* logged({
      TAKOPI_LOG_LEVEL: "debug",
      UNTETHER_LOG_LEVEL: "ERROR",
      TAKOPI_LOG_FORMAT: "json",
    })
    expect(JSON.parse(text)).toMatchObject({ level: "error", event: expect.stringMatching(/^broke •+$/) })
    expect((yield* logged({ TAKOPI_LOG_COLOR: "yes" })).text).toContain("\x1b[31merror")
    const traced = (yield* logged({ TAKOPI_TRACE_PIPELINE: "1" })).text
    expect([traced.includes("info event"), traced.includes("detail")]).toEqual([true, false])
  }),
)

it.scopedLive("--debug writes debug.log unless a file is named", () =>
  Effect.gen(function* () {
    expect((yield* logged({}, true)).read("debug.log")).toMatch(/"level":"debug","event":"detail"(?![\s\S]*quoted)/)
    const named = yield* logged({ UNTETHER_LOG_FILE: "own.log" }, true)
    expect(named.read("own.log")).toContain("detail")
    expect(() => named.read("debug.log")).toThrow()
    expect((yield* Effect.flip(logged({ UNTETHER_LOG_FILE: "no/such.log" }))).message).toContain("cannot be written")
  }),
)
