import {
  type Approval,
  type Bounds,
  concernOf,
  type LevelSettings,
  makeOpenRequests,
  Reply,
  type Request,
  type Turns,
  toAsk,
  type WriteHold,
} from "@untether/core"
import { Effect } from "effect"
import type { Placement } from "../sandbox/placement.ts"

/** Sends the agent a reply, or with none a cancellation. `asked` is false when the policy gave the reply. */
export type Answer = (reply?: Reply, asked?: boolean) => Effect.Effect<void>

/** Puts one session's requests to the policy, and keeps those that a person must answer. */
export const makeRequests = (engine: string, turns: Turns, opening: Bounds, beforeWrite: WriteHold) => {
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

  const judgeAgain = (approval: Approval, allowed: boolean, placed = Effect.succeed(approval)) =>
    Effect.flatMap(placed, ({ unsandboxed }) => judge({ ...approval, unsandboxed }, allowed))

  const takeLevel = (settings: LevelSettings) => {
    bounds = { ...bounds, level: settings.level, askEdits: settings.askEdits }
    strict = settings.strict === true
  }

  /** The reply to a request that the level covers. */
  const automaticReply = () => (stopping ? undefined : Reply.Approve({}))

  return {
    /**
     * Approves what the level covers, and asks about the rest. `allowed`: one of the user's own allow rules covers it.
     * `placed` gives it as it stands towards the sandbox, should the level change while it waits.
     */
    raise: Effect.fnUntraced(function* (
      id: string,
      given: Request,
      answer: Answer,
      allowed = false,
      placed?: Placement["again"],
    ) {
      const request = given.kind === "approval" ? yield* judge(given, allowed) : given
      if (!request) return yield* answer(automaticReply(), false)
      yield* open.raise(
        id,
        request,
        (reply, byLevel) => {
          if (request.kind === "plan" && reply?._tag === "Approve")
            bounds = { ...bounds, level: reply.level ?? (bounds.level === "plan" ? "edits" : bounds.level) }
          return answer(reply, !byLevel)
        },
        given.kind === "approval" ? judgeAgain(given, allowed, placed) : undefined,
      )
    }),

    /** The same as `raise`, for a caller that can wait. The request is withdrawn if the caller is interrupted. */
    decide: Effect.fnUntraced(function* (approval: Approval, allowed = false, placed?: Placement["again"]) {
      const request = yield* judge(approval, allowed)
      if (!request) return { reply: automaticReply(), asked: false }
      let asked = true
      const again = Effect.tap(judgeAgain(approval, allowed, placed), (still) => {
        asked = still !== undefined
      })
      return { reply: yield* open.ask(request, again), asked }
    }),

    /** Comes first for each call at an agent's gate. One that the policy has no words for may write too. */
    beforeCall: (approval: Approval | undefined): WriteHold =>
      approval?.access === "read" ? Effect.succeed(undefined) : beforeWrite,

    hold: open.hold,
    respond: open.respond,
    withdraw: open.withdraw,
    cancelAll: open.cancelAll,
    bounds: () => bounds,
    setLevel: (settings: LevelSettings) =>
      Effect.zipRight(
        Effect.sync(() => takeLevel(settings)),
        open.reconsider,
      ),
    beginTurn: (settings: LevelSettings) => {
      takeLevel(settings)
      stopping = false
    },
    /** Until the next turn, nothing more is approved or asked. */
    stop: () => {
      stopping = true
    },
  }
}
export type Requests = ReturnType<typeof makeRequests>
