import { defineEngine, eventsOf, Level } from "@untether/core"
import { Deferred, Effect, Schema, Stream } from "effect"

const events = eventsOf("shell")

/** One live shell. Each prompt detaches a process that ignores SIGTERM, and `hang` then waits to be interrupted. */
export const shell = defineEngine({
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
