import { type Child, consume, decodeLines, EngineError, failure, unexpectedExit } from "@untether/core"
import { Deferred, Effect, Schema } from "effect"
import { PiEvent } from "./schema.ts"

/** Pi reports a session that it cannot open by exiting. */
const explain = (exit: EngineError): EngineError => {
  const elsewhere = /Session found in different project: (.*)/.exec(exit.message)?.[1]
  return elsewhere ? belongsTo(elsewhere) : /No session found matching/.test(exit.message) ? sessionGone() : exit
}

export const sessionGone = () => new EngineError({ kind: "session-gone", message: "Pi cannot find that session." })

export const belongsTo = (directory: string) =>
  new EngineError({
    kind: "other",
    message: `That Pi session belongs to \`${directory}\`. Continue it there, or start a new one with \`/new\`.`,
  })

/** Speaks Pi's RPC. `onEvent` gets all that it says in order, responses too, so it must not wait for one. */
export const connect = Effect.fnUntraced(function* (child: Child, onEvent: (event: PiEvent) => Effect.Effect<void>) {
  const waiting = new Map<string, Deferred.Deferred<unknown, EngineError>>()
  const closed = yield* Deferred.make<EngineError>()
  let lastId = 0

  const deliver = (event: PiEvent) => {
    const response = event.type === "response" && waiting.get(event.id ?? "")
    if (!response) return Effect.void
    return event.success
      ? Deferred.succeed(response, event.data)
      : Deferred.fail(response, new EngineError(failure(event.error ?? `Pi refused ${event.command}.`)))
  }
  yield* consume(decodeLines(PiEvent)(child.lines), (event) => Effect.zipRight(onEvent(event), deliver(event))).pipe(
    Effect.zipRight(child.exit),
    Effect.map((ending) => explain(unexpectedExit("Pi", ending))),
    Effect.catchAllCause(() => Effect.succeed(new EngineError({ kind: "other", message: "Pi could not be read." }))),
    Effect.intoDeferred(closed),
    Effect.interruptible,
    Effect.forkScoped,
  )

  const request = Effect.fnUntraced(function* <A, I>(type: string, fields: object, result: Schema.Schema<A, I>) {
    const response = yield* Deferred.make<unknown, EngineError>()
    const id = String(++lastId)
    waiting.set(id, response)
    yield* child.send({ id, type, ...fields })
    const data = yield* Effect.raceFirst(response, Effect.flip(closed)).pipe(
      Effect.ensuring(Effect.sync(() => waiting.delete(id))),
    )
    return yield* Effect.mapError(Schema.decodeUnknown(result)(data), () => {
      return new EngineError({ kind: "other", message: `Pi did not carry out ${type}. Update it, then try again.` })
    })
  })

  return { request, closed: Deferred.await(closed) }
})
export type Rpc = Effect.Effect.Success<ReturnType<typeof connect>>
