import { randomUUID } from "node:crypto"
import {
  type Approval,
  type Bounds,
  concernOf,
  eventsOf,
  Reply,
  type Request,
  type Settings,
  type Turns,
  toAsk,
} from "@untether/core"
import { Deferred, Effect } from "effect"

/** Puts a reply on the wire. With none, the request has lapsed. `asked` is false when the policy gave the reply. */
export type Answer = (reply?: Reply, asked?: boolean) => Effect.Effect<void>

/** The open requests of one session. Agents hang on a request that is left unanswered, even after a cancel. */
export const makeRequests = (engine: string, turns: Turns, opening: Bounds) => {
  const events = eventsOf(engine)
  const open = new Map<string, { readonly request?: Request; readonly answer: Answer }>()
  let bounds = opening
  let strict = false
  let stopping = false

  const withdraw = (id: string) =>
    Effect.suspend(() => {
      const request = open.get(id)?.request
      open.delete(id)
      return turns.emit(request ? [events.finish(id, request, false)] : [])
    })
  const lapseAll = Effect.suspend(() =>
    Effect.forEach([...open], ([id, { answer }]) => Effect.zipRight(withdraw(id), answer()), { discard: true }),
  )

  const judge = Effect.fnUntraced(function* (approval: Approval, allowed: boolean) {
    const withheld = bounds.level === "plan" || (bounds.level === "ask" && strict)
    if (allowed && !withheld && !approval.rule && !(yield* concernOf(approval, bounds))) return undefined
    return yield* toAsk(approval, bounds)
  })

  /** Approves what the level covers, and asks about the rest. `allowed`: one of the user's own allow rules covers it. */
  const raise = Effect.fnUntraced(function* (id: string, given: Request, answer: Answer, allowed = false) {
    const request = given.kind === "approval" ? yield* judge(given, allowed) : given
    if (stopping) return yield* answer()
    if (!request) return yield* answer(Reply.Approve({}), false)
    open.set(id, { request, answer })
    yield* turns.emit([events.begin(id, request)])
  })

  return {
    raise,

    /** The same as `raise`, for a caller that can wait. The request is withdrawn if the caller is interrupted. */
    decide: Effect.fnUntraced(function* (approval: Approval, allowed = false) {
      const id = `call-${randomUUID()}`
      const decided = yield* Deferred.make<{ readonly reply: Reply | undefined; readonly asked: boolean }>()
      const answer: Answer = (reply, asked = false) => Deferred.succeed(decided, { reply, asked })
      return yield* Effect.zipRight(raise(id, approval, answer, allowed), decided).pipe(
        Effect.onInterrupt(() => withdraw(id)),
      )
    }),

    /** Keeps a request unanswered until the turn ends. */
    park: (id: string, answer: Answer) =>
      Effect.suspend(() => (stopping ? answer() : Effect.sync(() => void open.set(id, { answer })))),

    respond: (id: string, reply: Reply) =>
      turns.settle(id, reply, (request) => {
        if (request.kind === "plan" && reply._tag === "Approve")
          bounds = { ...bounds, level: reply.level ?? (bounds.level === "plan" ? "edits" : bounds.level) }
        const answer = open.get(id)?.answer
        open.delete(id)
        return answer?.(reply, true) ?? Effect.void
      }),

    /** The agent no longer waits for this one. */
    withdraw,
    lapseAll,
    bounds: () => bounds,
    beginTurn: (settings: Settings) => {
      bounds = { ...bounds, level: settings.level, askEdits: settings.askEdits }
      strict = settings.strict === true
      stopping = false
    },
    /** Until the next turn, nothing more is approved or asked. */
    stop: () => {
      stopping = true
    },
  }
}
export type Requests = ReturnType<typeof makeRequests>
