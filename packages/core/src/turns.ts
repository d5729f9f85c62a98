import { Cause, Deferred, Effect, Exit, Mailbox, Stream } from "effect"
import { isRequest, type Request } from "./actions.ts"
import { eventsOf, type RunEvent } from "./events.ts"
import { describeCause, type EngineError, engineError } from "./failure.ts"
import type { Reply } from "./runner.ts"

interface Turn {
  readonly events: Mailbox.Mailbox<RunEvent, EngineError>
  readonly requests: Map<string, Request>
  /** The turn exists only to show a request that came between turns, and ends when that is settled. */
  requestOnly: boolean
}

/**
 * Sorts the events of one live session into its turns, one at a time. An engine calls `emit` with all that it
 * translates; a `Started` or a request that comes between turns opens an unprompted one, and any other event then is dropped.
 */
export const makeTurns = Effect.fnUntraced(function* (engine: string) {
  const factory = eventsOf(engine)
  const unprompted = yield* Mailbox.make<Stream.Stream<RunEvent, EngineError>>()
  const idle = yield* Effect.makeLatch(true)
  const broken = yield* Deferred.make<never>()
  let current: Turn | undefined
  let ended: EngineError | undefined

  const begin = (events: Turn["events"], requestOnly: boolean) => {
    idle.unsafeClose()
    current = { events, requests: new Map(), requestOnly }
    return current
  }
  const finish = (exit: Exit.Exit<void, EngineError>) => {
    current?.events.unsafeDone(exit)
    current = undefined
    idle.unsafeOpen()
  }

  const deliver = (turn: Turn, event: RunEvent): void => {
    turn.events.unsafeOffer(event)
    if (event._tag === "Started") turn.requestOnly = false
    else if (event._tag === "Completed") finish(Exit.void)
    else if (isRequest(event.detail)) {
      if (event.phase === "completed") turn.requests.delete(event.id)
      else turn.requests.set(event.id, event.detail)
      if (turn.requestOnly && turn.requests.size === 0) deliver(turn, factory.done())
    }
  }

  const opensTurn = (event: RunEvent) =>
    event._tag === "Started" || (event._tag === "Action" && event.phase === "started" && isRequest(event.detail))

  const emitOne = (event: RunEvent) =>
    Effect.suspend(() => {
      if (current) return Effect.succeed(deliver(current, event))
      if (ended || !opensTurn(event)) return Effect.void
      return Effect.map(Mailbox.make<RunEvent, EngineError>(), (events) => {
        if (!current) unprompted.unsafeOffer(Mailbox.toStream(events))
        deliver(current ?? begin(events, true), event)
      })
    })

  const end = (reason: EngineError) =>
    Effect.sync(() => {
      ended ??= reason
      finish(Exit.fail(reason))
      unprompted.unsafeDone(Exit.void)
    })
  yield* Effect.addFinalizer(() => end(engineError(`${engine} was closed.`)))

  /** Fails the open turn. The unhandled message may have been its end or a request, so it could otherwise hang. */
  const onDefect = Effect.fnUntraced(function* (defect: unknown) {
    yield* Effect.logError(`A message from ${engine} could not be handled.`, Cause.die(defect))
    if (!current) return
    const why = describeCause(Cause.die(defect))
    const message = `untether could not handle a message from ${engine} (${why}), so the turn was stopped. Send a message to go on.`
    const reason = engineError(message)
    finish(Exit.die(reason))
    yield* Effect.zipRight(end(reason), Deferred.die(broken, reason))
  })

  return {
    emit: (events: Iterable<RunEvent>): Effect.Effect<void> => Effect.forEach(events, emitOne, { discard: true }),

    /** Waits for the session to be free, then runs `send` and streams what follows. */
    run: (send: Effect.Effect<unknown, EngineError>): Stream.Stream<RunEvent, EngineError> =>
      Effect.gen(function* () {
        const events = yield* Mailbox.make<RunEvent, EngineError>()
        while (current) yield* idle.await
        if (ended) return yield* ended
        const turn = begin(events, false)
        const abandon = Effect.sync(() => current === turn && finish(Exit.void))
        // `send` may be waiting for the unhandled message. `transplant` lets the fibers that it forks outlive the race.
        const sent = Effect.transplant((graft) => Effect.raceFirst(graft(send), Deferred.await(broken)))
        yield* Effect.onError(sent, () => abandon)
        return Mailbox.toStream(events)
      }).pipe(Stream.unwrap),

    unprompted: Mailbox.toStream(unprompted),

    /** Wraps a handler of the engine's messages, so that a defect in it fails the open turn and spares the reader. */
    guard:
      <Args extends ReadonlyArray<unknown>>(handle: (...args: Args) => Effect.Effect<unknown>) =>
      (...args: Args): Effect.Effect<void> =>
        Effect.catchAllDefect(
          Effect.suspend(() => handle(...args)),
          onDefect,
        ),

    /** Settles a request once: only if it is still open does `send` put the reply on the wire. */
    settle: (id: string, reply: Reply, send: (request: Request) => Effect.Effect<unknown>): Effect.Effect<boolean> =>
      Effect.suspend(() => {
        const request = current?.requests.get(id)
        if (!current || !request) return Effect.succeed(false)
        deliver(current, factory.finish(id, request, reply._tag !== "Deny"))
        return Effect.as(send(request), true)
      }),

    /** The process has gone: the open turn and every later one fail with this reason. */
    end,
    active: Effect.sync(() => current !== undefined),
  }
})
export type Turns = Effect.Effect.Success<ReturnType<typeof makeTurns>>
