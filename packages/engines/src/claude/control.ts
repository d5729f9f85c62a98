import {
  type Child,
  consume,
  decodeLines,
  EngineError,
  engineError,
  failure,
  makeCorrelator,
  type ProcessExit,
  unexpectedExit,
} from "@untether/core"
import { Effect, Exit, type Schema } from "effect"
import { TITLE } from "./about.ts"
import { Output } from "./schema.ts"

type Response = Extract<Output, { type: "control_response" }>
export type Incoming = Exclude<Output, Response>
type Request = { readonly subtype: string; readonly [field: string]: unknown }

/** The control channel of one process: requests in both directions, beside its events. */
export const makeControl = Effect.fnUntraced(function* (child: Child) {
  const correlator = yield* makeCorrelator(TITLE, (count) => `request-${count}`)
  const sending = (request: Request) => (id: string) => child.send({ type: "control_request", request_id: id, request })
  const deliver = ({ response: { request_id, response, error } }: Response) =>
    correlator.settle(request_id, error ? Exit.fail(new EngineError(failure(error))) : Exit.succeed(response))
  const respond = (response: object) => child.send({ type: "control_response", response })

  return {
    /** Sends a request now, and returns the wait for its response. */
    post: <A, I>(request: Request, result: Schema.Schema<A, I>) =>
      correlator.post(request.subtype, sending(request), result),
    ask: <A, I>(request: Request, result: Schema.Schema<A, I>) =>
      correlator.request(request.subtype, sending(request), result).pipe(
        Effect.interruptible,
        Effect.timeoutFail({
          duration: "1 minute",
          onTimeout: () =>
            engineError(`${TITLE} did not answer ${request.subtype}. Check that \`claude\` starts in a terminal.`),
        }),
      ),
    answer: (id: string, response: object) => respond({ subtype: "success", request_id: id, response }),
    refuse: (id: string) => respond({ subtype: "error", request_id: id, error: "Unsupported request" }),
    /** Reads the process's output in the background. `explain` says why it exited. */
    listen: (
      handle: (message: Incoming) => Effect.Effect<unknown>,
      explain = (ending: ProcessExit) => unexpectedExit(TITLE, ending),
    ) =>
      consume(decodeLines(Output, TITLE)(child.lines), (message) =>
        message.type === "control_response" ? deliver(message) : handle(message),
      ).pipe(Effect.zipRight(child.exit), Effect.map(explain), correlator.forkReader),
    closed: correlator.closed,
  }
})
export type Control = Effect.Effect.Success<ReturnType<typeof makeControl>>
