import { randomUUID } from "node:crypto"
import {
  type DriverSession,
  defineEngine,
  engineError,
  eventsOf,
  failureOf,
  type Host,
  LEVELS_WITHOUT_SANDBOX,
  makeOpenRequests,
  makeTurns,
  Reply,
  type RunEvent,
  type SessionOptions,
  type Settings,
} from "@untether/core"
import { Effect, FiberHandle, Schema } from "effect"
import { isDemoRepository } from "./repository.ts"
import { DISCLAIMER, perform } from "./script.ts"

export { makeDemoRepository } from "./repository.ts"

const events = eventsOf("demo")

const open = Effect.fnUntraced(function* (host: Host, pause: number, options: SessionOptions) {
  const { cwd, resume } = options
  if (!(yield* isDemoRepository(cwd))) {
    const message = `The demo works only in its own scratch repository. Use another engine in \`${cwd}\`.`
    return yield* engineError(message)
  }
  const sessionId = resume ?? randomUUID()
  const turns = yield* makeTurns("demo")
  const working = yield* FiberHandle.make()
  const requests = makeOpenRequests("demo", turns)

  const emit = (event: RunEvent) => turns.emit([event])
  const paced = (event: RunEvent) => Effect.zipRight(emit(event), Effect.sleep(pause))

  const turn = Effect.fnUntraced(
    function* ({ level, askEdits }: Settings) {
      yield* emit(events.started({ sessionId }))
      const answer = yield* perform({
        host,
        bounds: { level, askEdits, cwd, guarded: host.guarded },
        begin: (id, detail) => paced(events.begin(id, detail)),
        show: (id, detail, ok) => paced(events.finish(id, detail, ok)),
        ask: (request) => Effect.map(requests.ask(request), (reply) => reply ?? Reply.Deny({})),
      })
      return events.done({ answer: `${answer}\n\n_${DISCLAIMER}_` })
    },
    Effect.catchAllCause((cause) => Effect.succeed(events.failed(failureOf(cause)))),
    Effect.flatMap(emit),
  )

  return {
    run: (_prompt, settings = options.settings) =>
      turns.run(FiberHandle.run(working, Effect.interruptible(turn(settings)))),
    respond: requests.respond,
    interrupt: Effect.zipRight(FiberHandle.clear(working), emit(events.cancelled())),
    reusable: () => Effect.succeed(true),
  } satisfies DriverSession
})

/** An engine with a script in place of a model. Its reads, edits and commands are real. */
export const demo = defineEngine({
  id: "demo",
  title: "Demo",
  label: "scripted, no AI",
  capabilities: { levels: LEVELS_WITHOUT_SANDBOX, approvals: true, denyReason: true, questions: true },
  options: Schema.Struct({
    /** How long each step stays in view. */
    pause_ms: Schema.optionalWith(Schema.NonNegativeInt, { default: () => 600 }),
  }),
  make: (options, host) => Effect.succeed({ open: (session) => open(host, options.pause_ms, session) }),
})
