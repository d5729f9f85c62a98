import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { defineEngine, eventsOf, Level, markedProcesses } from "@untether/core"
import { startTestBridge } from "@untether/testkit/test-bridge"
import { Deferred, Effect, Schedule, Schema, Stream } from "effect"
import { ProcessOwner } from "../../src/machines/process-owner.ts"
import { fromListings } from "../../src/machines/processes.ts"
import { areIdle } from "../../src/runs/idleness.ts"

const events = eventsOf("shell")

/** One live shell. Each prompt detaches a process that ignores SIGTERM, and `hang` then waits to be interrupted. */
const shell = defineEngine({
  id: "shell",
  title: "shell",
  capabilities: { levels: Level.literals, instructions: true },
  options: Schema.Struct({}),
  make: (_, host) =>
    Effect.succeed({
      open: Effect.fnUntraced(function* ({ cwd }) {
        const script = `while read name; do (trap '' TERM; sleep 60 & echo $! > "$(echo $name | tr -d '"')"); done`
        const child = yield* host.spawn({ command: "sh", args: ["-c", script], cwd })
        const interrupted = yield* Deferred.make<void>()
        const end = (text: string) =>
          text === "hang" ? Effect.as(interrupted, events.cancelled()) : Effect.succeed(events.done())
        return {
          run: ({ text }) => Stream.concat(Effect.as(child.send(text), events.started({ sessionId: "s" })), end(text)),
          interrupt: Effect.asVoid(Deferred.succeed(interrupted, undefined)),
          reusable: () => Effect.succeed(true),
        }
      }),
    }),
})

const eventually = <A, E, R>(look: Effect.Effect<A, E, R>, holds: (value: A) => unknown) =>
  Effect.retry(
    Effect.filterOrFail(look, (value) => Boolean(holds(value))),
    Schedule.spaced("20 millis"),
  )

it.scopedLive("a cancel ends what its turn detached, and spares what an earlier turn left running", () =>
  Effect.gen(function* () {
    const { ask, chat, bridge, project } = yield* startTestBridge({ engines: [shell] })
    const pidOf = (name: string) =>
      eventually(
        Effect.try(() => Number(readFileSync(join(project, name), "utf8"))),
        Boolean,
      )
    const { mark } = yield* bridge.use(ProcessOwner)
    yield* ask("/shell server")
    const server = yield* pidOf("server")
    expect(yield* areIdle(mark)).toBe(true)

    yield* chat.say("/shell hang")
    const stray = yield* pidOf("hang")
    yield* chat.say("/cancel")
    expect(yield* eventually(markedProcesses(mark), (pids) => !pids.includes(stray))).toContain(server)
  }),
)

it("reads the listings of macOS", () =>
  expect(
    fromListings("  12     1 1-02:00:05   0:01.50\n  13    12      00:07   0:00.00\n", "p12\nfcwd\nn/a b\n", "13\n"),
  ).toEqual([
    { pid: 12, parent: 1, ageMs: 93_605_000, cpuMs: 1500, cwd: "/a b", connected: false },
    { pid: 13, parent: 12, ageMs: 7000, cpuMs: 0, cwd: "", connected: true },
  ]))
