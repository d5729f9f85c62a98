import {
  type Approval,
  type Bounds,
  concernOf,
  makeOpenRequests,
  Reply,
  type Request,
  type Settings,
  type Turns,
  toAsk,
} from "@untether/core"
import { Effect } from "effect"

/** Sends the agent a reply, or with none a cancellation. `asked` is false when the policy gave the reply. */
export type Answer = (reply?: Reply, asked?: boolean) => Effect.Effect<void>

/** Puts one session's requests to the policy, and keeps those that a person must answer. */
export const makeRequests = (engine: string, turns: Turns, opening: Bounds) => {
  let bounds = opening
  let strict = false
  let stopping = false
  const open = makeOpenRequests(engine, turns, () => stopping)

  const judge = Effect.fnUntraced(function* (approval: Approval, allowed: boolean) {
    const leaves = bounds.level === "sandbox" && approval.access === "command" && approval.unsandboxed !== false
    const withheld = leaves || bounds.level === "plan" || (bounds.level === "ask" && strict)
    if (allowed && !withheld && !approval.rule && !(yield* concernOf(approval, bounds))) return undefined
    return yield* toAsk(approval, bounds)
  })

  /** The reply to a request that the level covers. */
  const automaticReply = () => (stopping ? undefined : Reply.Approve({}))

  return {
    /** Approves what the level covers, and asks about the rest. `allowed`: one of the user's own allow rules covers it. */
    raise: Effect.fnUntraced(function* (id: string, given: Request, answer: Answer, allowed = false) {
      const request = given.kind === "approval" ? yield* judge(given, allowed) : given
      if (!request) return yield* answer(automaticReply(), false)
      yield* open.raise(id, request, (reply) => {
        if (request.kind === "plan" && reply?._tag === "Approve")
          bounds = { ...bounds, level: reply.level ?? (bounds.level === "plan" ? "edits" : bounds.level) }
        return answer(reply, true)
      })
    }),

    /** The same as `raise`, for a caller that can wait. The request is withdrawn if the caller is interrupted. */
    decide: Effect.fnUntraced(function* (approval: Approval, allowed = false) {
      const request = yield* judge(approval, allowed)
      return request ? { reply: yield* open.ask(request), asked: true } : { reply: automaticReply(), asked: false }
    }),

    hold: open.hold,
    respond: open.respond,
    withdraw: open.withdraw,
    cancelAll: open.cancelAll,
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
