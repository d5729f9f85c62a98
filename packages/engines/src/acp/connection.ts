import {
  EngineError,
  engineError,
  type Host,
  type Launch,
  makeDecoder,
  makePeer,
  type Peer,
  providerFailure,
  type RpcCall,
  type RpcId,
  type RpcRefusal,
  skippedLines,
} from "@untether/core"
import { Effect, Metric, Option, Schema, type Scope } from "effect"
import { lenient } from "../fields.ts"
import { Initialized, Notification, PermissionRequest, type Update } from "./schema.ts"

export interface Listener {
  readonly onUpdate: (update: Update) => Effect.Effect<void>
  readonly onPermission: (id: RpcId, request: PermissionRequest) => Effect.Effect<void>
}

/** One agent process, which may hold several sessions. */
export interface Connection {
  readonly peer: Peer
  readonly agent: Initialized
  readonly running: Effect.Effect<boolean>
  readonly listen: (sessionId: string, listener: Listener) => Effect.Effect<void, never, Scope.Scope>
}

export const CANCELLED = { outcome: { outcome: "cancelled" } }
const PROTOCOL_VERSION = 1
const AUTH_REQUIRED = -32000
const EARLY_UPDATES_KEPT = 16

const detailsOf = lenient(Schema.Struct({ details: Schema.String }))

/** An agent's error without its wrapping. Some agents give the provider's HTTP status as the code. */
export const explain = (error: RpcRefusal | EngineError, status?: number): EngineError => {
  if (error._tag === "EngineError") return error
  const said = detailsOf(error.data)?.details ?? error.message.replace(/^Internal error: /, "")
  const found = providerFailure(said, { status: error.code >= 400 && error.code < 600 ? error.code : status })
  return new EngineError(error.code === AUTH_REQUIRED && found.kind === "other" ? { ...found, kind: "login" } : found)
}

/** Starts an agent and greets it. We offer it no files and no terminal, so it uses its own. */
export const connect = Effect.fnUntraced(function* (
  title: string,
  host: Host,
  launch: Launch,
): Effect.fn.Return<Connection, EngineError, Scope.Scope> {
  const decodeUpdate = makeDecoder(Notification, title)
  const decodePermission = makeDecoder(PermissionRequest, title)
  const listeners = new Map<string, Listener>()
  // A session's commands can arrive straight after its id, before it has a listener.
  let early: ReadonlyArray<typeof Notification.Type> = []

  const notified = (notification: typeof Notification.Type) => {
    const listener = listeners.get(notification.sessionId)
    if (!listener) early = [...early, notification].slice(-EARLY_UPDATES_KEPT)
    return listener?.onUpdate(notification.update) ?? Effect.void
  }
  const onCall = ({ id, method, params }: RpcCall, peer: Peer) => {
    if (id === undefined)
      return method === "session/update"
        ? Effect.flatMap(decodeUpdate(params), Option.match({ onSome: notified, onNone: () => Effect.void }))
        : Metric.increment(skippedLines)
    if (method !== "session/request_permission") return peer.reject(id)
    return Effect.flatMap(
      Effect.map(decodePermission(params), Option.getOrUndefined),
      (request) =>
        (request && listeners.get(request.sessionId)?.onPermission(id, request)) ?? peer.respond(id, CANCELLED),
    )
  }

  const child = yield* host.spawn({ ...launch, stop: "close-input" })
  const peer = yield* makePeer(title, child, onCall)
  const agent = yield* peer
    .request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} }, Initialized)
    .pipe(
      Effect.mapError(explain),
      Effect.timeoutFail({
        duration: "1 minute",
        onTimeout: () =>
          engineError(`${title} did not answer as an ACP agent. Try \`${launch.command}\` in a terminal.`),
      }),
    )
  if (agent.protocolVersion !== PROTOCOL_VERSION)
    return yield* engineError(
      `${title} speaks ACP version ${agent.protocolVersion}, which untether does not. Update both.`,
    )

  const listen: Connection["listen"] = (sessionId, listener) =>
    Effect.acquireRelease(
      Effect.suspend(() => {
        const missed = early
        early = []
        listeners.set(sessionId, listener)
        return Effect.forEach(missed, notified, { discard: true })
      }),
      () => Effect.sync(() => listeners.get(sessionId) === listener && listeners.delete(sessionId)),
    )
  return { peer, agent, running: child.running, listen }
})
