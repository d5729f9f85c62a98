import { type Child, consume, decodeLines, EngineError, failure } from "@untether/core"
import { Deferred, Effect, Schema } from "effect"
import { Output } from "./schema.ts"

export const TITLE = "Claude Code"

type Response = Extract<Output, { type: "control_response" }>
export type Incoming = Exclude<Output, Response>
type Request = { readonly subtype: string; readonly [field: string]: unknown }

const problem = (message: string) => new EngineError({ kind: "other", message: `${TITLE} ${message}` })

/** The control channel of one process: requests in both directions, beside its events. */
export const makeControl = Effect.fnUntraced(function* (child: Child) {
  const waiting = new Map<string, Deferred.Deferred<unknown, EngineError>>()
  const closed = yield* Deferred.make<never, EngineError>()
  let requests = 0

  /** Sends a request now, and gives back the wait for its answer. */
  const post = Effect.fnUntraced(function* (request: Request) {
    const answer = yield* Deferred.make<unknown, EngineError>()
    const id = `request-${++requests}`
    waiting.set(id, answer)
    yield* child.send({ type: "control_request", request_id: id, request })
    return <A, I>(result: Schema.Schema<A, I>) =>
      Effect.raceFirst(Deferred.await(answer), Deferred.await(closed)).pipe(
        Effect.interruptible,
        Effect.flatMap(Schema.decodeUnknown(result)),
        Effect.catchTag("ParseError", () =>
          problem(`answered ${request.subtype} in a form that untether does not know. Update both, then try again.`),
        ),
      )
  })

  const deliver = ({ response: { request_id, response, error } }: Response) => {
    const answer = waiting.get(request_id)
    waiting.delete(request_id)
    if (!answer) return Effect.void
    return error ? Deferred.fail(answer, new EngineError(failure(error))) : Deferred.succeed(answer, response)
  }
  const respond = (response: object) => child.send({ type: "control_response", response })

  return {
    post,
    ask: <A, I>(request: Request, result: Schema.Schema<A, I>) =>
      Effect.flatMap(post(request), (answer) => answer(result)).pipe(
        Effect.timeoutFail({
          duration: "1 minute",
          onTimeout: () => problem(`did not answer ${request.subtype}. Check that \`claude\` starts in a terminal.`),
        }),
      ),
    answer: (id: string, response: object) => respond({ subtype: "success", request_id: id, response }),
    refuse: (id: string) => respond({ subtype: "error", request_id: id, error: "Unsupported request" }),
    /** Reads to the end of the process's output, and says how it exited. */
    listen: (handle: (message: Incoming) => Effect.Effect<unknown>) =>
      consume(decodeLines(Output)(child.lines), (message) =>
        message.type === "control_response" ? deliver(message) : handle(message),
      ).pipe(Effect.zipRight(child.exit)),
    /** Fails every request that is waiting, and every later one. */
    close: (reason: EngineError) => Deferred.fail(closed, reason),
  }
})
export type Control = Effect.Effect.Success<ReturnType<typeof makeControl>>
