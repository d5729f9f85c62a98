import {
  type Child,
  consume,
  decodeLines,
  EngineError,
  engineError,
  failure,
  makeCorrelator,
  unexpectedExit,
} from "@untether/core"
import { Effect, Exit, type Schema } from "effect"
import { PiEvent } from "./schema.ts"

/** Pi reports a session that it cannot open by exiting. */
const explain = (exit: EngineError): EngineError => {
  const elsewhere = /Session found in different project: (.*)/.exec(exit.message)?.[1]
  return elsewhere ? belongsTo(elsewhere) : /No session found matching/.test(exit.message) ? sessionGone() : exit
}

export const sessionGone = () => new EngineError({ kind: "session-gone", message: "Pi cannot find that session." })

export const belongsTo = (directory: string) =>
  engineError(`That Pi session belongs to \`${directory}\`. Continue it there, or start a new one with \`/new\`.`)

/** Speaks Pi's RPC. `onEvent` gets all that it says in order, responses too, so it must not wait for one. */
export const connect = Effect.fnUntraced(function* (child: Child, onEvent: (event: PiEvent) => Effect.Effect<void>) {
  const correlator = yield* makeCorrelator("Pi", String)

  const deliver = (event: PiEvent) => {
    if (event.type !== "response" || event.id === undefined) return Effect.void
    const refusal = () => new EngineError(failure(event.error ?? `Pi refused ${event.command}.`))
    return correlator.settle(event.id, event.success ? Exit.succeed(event.data) : Exit.fail(refusal()))
  }
  const receive = (event: PiEvent) => Effect.zipRight(onEvent(event), deliver(event))
  yield* consume(decodeLines(PiEvent, "Pi")(child.lines), receive).pipe(
    Effect.zipRight(child.exit),
    Effect.map((ending) => explain(unexpectedExit("Pi", ending))),
    correlator.forkReader,
  )

  return {
    request: <A, I>(type: string, fields: object, result: Schema.Schema<A, I>) =>
      correlator.request(type, (id) => child.send({ id, type, ...fields }), result),
    closed: correlator.closed,
  }
})
export type Rpc = Effect.Effect.Success<ReturnType<typeof connect>>
