import { randomUUID } from "node:crypto"
import { Deferred, Effect } from "effect"
import type { Request } from "./actions.ts"
import { eventsOf, type RunEvent } from "./events.ts"
import { Reply } from "./runner.ts"
import type { Turns } from "./turns.ts"

/** Passes a reply on to the engine. It is given none when the request was cancelled. `byLevel`: no person gave it. */
export type SendReply = (reply?: Reply, byLevel?: boolean) => Effect.Effect<unknown>

/** Puts an open request to the policy again, as the level now stands. It gives nothing if that now covers it. */
export type Judge = Effect.Effect<Request | undefined>

interface Open {
  readonly request: Request | undefined
  readonly send: SendReply
  readonly judge?: Judge | undefined
}

/**
 * The approvals, questions and plans of one session that the engine is waiting on. Each gets one reply at most.
 * While `isStopping`, a new request is cancelled at once instead of being shown.
 */
export const makeOpenRequests = (engine: string, turns: Turns, isStopping: () => boolean = () => false) => {
  const events = eventsOf(engine)
  const open = new Map<string, Open>()

  const take = (id: string) => {
    const entry = open.get(id)
    open.delete(id)
    return entry
  }

  const add = (id: string, request: Request | undefined, send: SendReply, judge?: Judge): Effect.Effect<void> =>
    Effect.suspend(() => {
      if (isStopping()) return Effect.asVoid(send())
      open.set(id, { request, send, judge })
      return turns.emit(request ? [events.begin(id, request)] : [])
    })

  const remove = Effect.fnUntraced(function* (id: string) {
    const entry = take(id)
    if (entry?.request) yield* turns.emit([events.finish(id, entry.request, false)])
    return entry
  })

  return {
    /** Shows a request. */
    raise: (id: string, request: Request, send: SendReply, judge?: Judge) => add(id, request, send, judge),

    /** Keeps a request that is not to be shown, so that `cancelAll` still answers it. */
    hold: (id: string, send: SendReply) => add(id, undefined, send),

    /** Shows a request and waits for its reply, which is absent if it was cancelled. Interruption withdraws it. */
    ask: Effect.fnUntraced(function* (request: Request, judge?: Judge) {
      const id = `call-${randomUUID()}`
      const replied = yield* Deferred.make<Reply | undefined>()
      const raised = add(id, request, (reply) => Deferred.succeed(replied, reply), judge)
      return yield* Effect.onInterrupt(Effect.zipRight(raised, replied), () => remove(id))
    }),

    has: (id: string) => open.has(id),

    /** `Session.respond`: false when the request is no longer open. */
    respond: (id: string, reply: Reply) => turns.settle(id, reply, () => take(id)?.send(reply) ?? Effect.void),

    /** Approves the open requests that a new level covers. */
    reconsider: Effect.gen(function* () {
      const approval = Reply.Approve({})
      for (const [id, { judge }] of [...open])
        if (judge && !(yield* judge))
          yield* turns.settle(id, approval, () => take(id)?.send(approval, true) ?? Effect.void)
    }),

    /** The engine has stopped waiting for this request, so it is sent nothing. */
    withdraw: (id: string) => Effect.asVoid(remove(id)),

    /** Withdraws every request and tells the engine, which may otherwise wait for ever, even after a cancel. */
    cancelAll: Effect.suspend(() =>
      Effect.forEach([...open.keys()], (id) => Effect.flatMap(remove(id), (entry) => entry?.send() ?? Effect.void), {
        discard: true,
      }),
    ),

    /** The events that show requests again once their turn has ended, as a subagent's can outlast it. */
    raiseAgain: (outlasts: (request: Request) => boolean = () => true): ReadonlyArray<RunEvent> =>
      [...open].flatMap(([id, { request }]) => (request && outlasts(request) ? [events.begin(id, request)] : [])),
  }
}
