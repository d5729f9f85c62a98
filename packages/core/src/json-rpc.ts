import { Data, Effect, Exit, Schema, type Scope } from "effect"
import { type Child, unexpectedExit } from "./child.ts"
import { makeCorrelator } from "./correlator.ts"
import { EngineError, failure } from "./failure.ts"
import { consume, decodeLines } from "./jsonl.ts"

const RpcId = Schema.Union(Schema.Number, Schema.String)
export type RpcId = typeof RpcId.Type

/** Codex leaves out the `jsonrpc` field, so nothing here depends on it. */
const Envelope = Schema.Struct({
  id: Schema.optional(RpcId),
  method: Schema.optional(Schema.String),
  params: Schema.optional(Schema.Unknown),
  result: Schema.optional(Schema.Unknown),
  error: Schema.optional(
    Schema.Struct({ code: Schema.Number, message: Schema.String, data: Schema.optional(Schema.Unknown) }),
  ),
})

/** A notification, or with `id` a request that waits for `respond` or `reject`. */
export interface RpcCall {
  readonly id?: RpcId | undefined
  readonly method: string
  readonly params?: unknown
}

/** The other side answered a request with an error. */
export class RpcRefusal extends Data.TaggedError("RpcRefusal")<{
  readonly code: number
  readonly message: string
  readonly data?: unknown
}> {}

export interface Peer {
  readonly request: <A, I>(
    method: string,
    params: unknown,
    result: Schema.Schema<A, I>,
  ) => Effect.Effect<A, RpcRefusal | EngineError>
  readonly notify: (method: string, params?: unknown) => Effect.Effect<void>
  readonly respond: (id: RpcId, result: unknown) => Effect.Effect<void>
  /** Answers a request that we do not serve. */
  readonly reject: (id: RpcId) => Effect.Effect<void>
  /** Waits until the process has gone, and says why it did. */
  readonly closed: Effect.Effect<EngineError>
}

export const asEngineError = (error: RpcRefusal | EngineError): EngineError =>
  error._tag === "EngineError" ? error : new EngineError(failure(error.message))

/**
 * Speaks JSON-RPC with a child process. `onCall` gets the other side's calls in order, each before any later
 * response is delivered, so it must not wait for a request of its own.
 */
export const makePeer = Effect.fnUntraced(function* (
  name: string,
  child: Pick<Child, "lines" | "send" | "exit">,
  onCall: (call: RpcCall, peer: Peer) => Effect.Effect<void>,
): Effect.fn.Return<Peer, never, Scope.Scope> {
  const correlator = yield* makeCorrelator<RpcId, RpcRefusal>(name, (count) => count)
  const send = (message: object) => child.send({ jsonrpc: "2.0", ...message })

  const peer: Peer = {
    request: (method, params, result) => correlator.request(method, (id) => send({ id, method, params }), result),
    notify: (method, params) => send({ method, params }),
    respond: (id, result) => send({ id, result }),
    reject: (id) => send({ id, error: { code: -32601, message: "Method not found" } }),
    closed: correlator.closed,
  }

  const receive = ({ id, method, params, result, error }: typeof Envelope.Type) => {
    if (method !== undefined) return Effect.catchAllDefect(onCall({ id, method, params }, peer), Effect.logError)
    if (id === undefined) return Effect.void
    return correlator.settle(id, error ? Exit.fail(new RpcRefusal(error)) : Exit.succeed(result))
  }
  yield* consume(decodeLines(Envelope, name)(child.lines), receive).pipe(
    Effect.zipRight(child.exit),
    Effect.map((ending) => unexpectedExit(name, ending)),
    correlator.forkReader,
  )
  return peer
})
