// The two ends of an RPC group over one connection.
import { Duplex } from "node:stream"
import type * as Rpc from "@effect/rpc/Rpc"
import * as RpcClient from "@effect/rpc/RpcClient"
import type * as RpcGroup from "@effect/rpc/RpcGroup"
import type { FromClientEncoded, FromServerEncoded } from "@effect/rpc/RpcMessage"
import * as RpcSchema from "@effect/rpc/RpcSchema"
import * as RpcServer from "@effect/rpc/RpcServer"
import { makeFork } from "@untether/core"
import { Cause, Context, Data, Effect, ExecutionStrategy, Exit, Mailbox, Schema, Scope, Stream } from "effect"
import type { Methods } from "../machine.ts"
import { type Channel, socketChannel } from "./frames.ts"

/** The connection closed before the call had its answer. It may or may not have been carried out. */
export class LinkLost extends Data.TaggedError("LinkLost") {}

const STREAM_BUFFER = 1024

const channelOf = (peer: Duplex | Channel) => (peer instanceof Duplex ? socketChannel(peer) : peer)

const send = (channel: Channel, message: unknown) => Effect.sync(() => channel.send(message))

const forEachMessage = Effect.fnUntraced(function* <Message>(
  channel: Channel,
  handle: (message: Message) => Effect.Effect<unknown>,
) {
  const messages = yield* channel.messages
  for (let done = false; !done; ) {
    const [arrived, last] = yield* messages.takeAll
    for (const message of arrived) yield* handle(message as Message)
    done = last
  }
})

const FEATURES = { supportsAck: true, supportsTransferables: false, supportsSpanPropagation: false }

/** Answers calls until the connection closes, which interrupts those under way. */
export const serveCalls = Effect.fnUntraced(
  function* <Calls extends Rpc.Any>(peer: Duplex | Channel, group: RpcGroup.RpcGroup<Calls>, methods: Methods<Calls>) {
    const channel = channelOf(peer)
    const closed = yield* Effect.makeLatch()
    const protocol = RpcServer.Protocol.of({
      ...FEATURES,
      run: (handle) =>
        forEachMessage(channel, (message: FromClientEncoded) => handle(0, message)).pipe(
          // The library copies its reader's services for each call, and they include a handler for every call.
          Effect.mapInputContext((_: Context.Context<never>) => Context.empty()),
          Effect.ensuring(closed.open),
          Effect.zipRight(Effect.never),
        ),
      send: (_client, response) => send(channel, response),
      end: () => Effect.void,
      disconnects: yield* Mailbox.make<number>(),
      clientIds: Effect.succeed(new Set([0])),
      initialMessage: Effect.succeedNone,
    })
    // The compiler cannot see that these two mapped types agree for every group.
    const handlers = yield* group.toHandlersContext(methods as unknown as RpcGroup.HandlersFrom<Calls>)
    const server = RpcServer.make(group, { disableFatalDefects: true, disableTracing: true }).pipe(
      Effect.provideService(RpcServer.Protocol, protocol),
      Effect.provide(handlers),
    ) as Effect.Effect<never>
    yield* Effect.forkScoped(Effect.interruptible(server))
    // Closed first, so that the caller sees a lost link and calls again, rather than an interrupted call.
    yield* Effect.ensuring(closed.await, Effect.sync(channel.close))
  },
  Effect.scoped as <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E>,
)

export interface AnyCall {
  readonly name: string
  /** Whether the call declares this error. */
  readonly mayFailWith: (error: unknown) => boolean
}

/** Makes every method of a group from two functions: one for the calls that answer once, and one for streams. */
export const everyMethod = <Calls extends Rpc.Any, E = never>(
  group: RpcGroup.RpcGroup<Calls>,
  effect: (call: AnyCall, payload: unknown) => Effect.Effect<unknown, unknown>,
  stream: (call: AnyCall, payload: unknown) => Stream.Stream<unknown, unknown>,
): Methods<Calls, E> => {
  const methods = Array.from(group.requests, ([name, rpc]) => {
    const { successSchema: success, errorSchema } = rpc as unknown as Rpc.AnyWithProps
    const streams = RpcSchema.isStreamSchema(success)
    const failure = Schema.asSchema(streams ? success.failure : errorSchema)
    const call = { name, mayFailWith: (error: unknown) => Schema.is(failure)(error) }
    return [name, (payload: unknown) => (streams ? stream : effect)(call, payload)]
  })
  return Object.fromEntries(methods)
}

/**
 * The calling end. Once the connection has closed, every call fails with `LinkLost`. `whenCalledOff` stands in for an
 * answer which says that the call was interrupted. Without it, that interrupts the caller.
 */
export const callOver = Effect.fnUntraced(function* <Calls extends Rpc.Any>(
  peer: Duplex | Channel,
  group: RpcGroup.RpcGroup<Calls>,
  whenCalledOff?: Cause.Cause<never>,
) {
  const channel = channelOf(peer)
  const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
  const fork = yield* makeFork()
  const closed = yield* Effect.makeLatch()
  const protocol = RpcClient.Protocol.of({
    ...FEATURES,
    // A chunk waits for room in its reader's buffer, which must not hold up the answers behind it. Its stream stays in
    // order, because the other end sends no more of it until the chunk is acknowledged.
    run: (handle) =>
      forEachMessage(channel, (message: FromServerEncoded) =>
        message._tag === "Chunk" ? Effect.sync(() => fork(handle(message))) : handle(message),
      ).pipe(Effect.ensuring(closed.open), Effect.zipRight(Effect.never)),
    send: (request) => send(channel, request),
  })
  const made = RpcClient.make(group, { flatten: true, disableTracing: true }).pipe(
    Effect.provideService(RpcClient.Protocol, protocol),
    Scope.extend(scope),
  )
  const client = yield* made as Effect.Effect<(name: string, payload: unknown, options?: object) => unknown>
  yield* Effect.forkScoped(Effect.interruptible(Effect.zipRight(closed.await, Scope.close(scope, Exit.void))))

  // The library interrupts the calls of a client that has closed.
  const explain = (cause: Cause.Cause<unknown>) => {
    if (!Cause.isInterruptedOnly(cause)) return cause
    return channel.isOpen() ? (whenCalledOff ?? cause) : Cause.fail(new LinkLost())
  }
  const methods = everyMethod<Calls, LinkLost>(
    group,
    ({ name }, payload) =>
      Effect.catchAllCause(
        Effect.suspend(() => client(name, payload) as Effect.Effect<unknown, unknown>),
        (cause) => Effect.failCause(explain(cause)),
      ),
    ({ name }, payload) =>
      Stream.mapErrorCause(
        Stream.suspend(
          () => client(name, payload, { streamBufferSize: STREAM_BUFFER }) as Stream.Stream<unknown, unknown>,
        ),
        explain,
      ),
  )
  return { methods, isOpen: channel.isOpen, closed: closed.await }
})
