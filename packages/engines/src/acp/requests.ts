import { type Bounds, eventsOf, passesUnasked, Reply, type Request, type Turns } from "@untether/core"
import { Effect } from "effect"

/** Puts a reply on the wire. With none, the request has lapsed. */
export type Answer = (reply?: Reply) => Effect.Effect<void>

/** The open requests of one session. Agents hang on a request that is left unanswered, even after a cancel. */
export const makeRequests = (engine: string, turns: Turns, opening: Bounds) => {
  const events = eventsOf(engine)
  const open = new Map<string, { readonly request?: Request; readonly answer: Answer }>()
  let bounds = opening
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

  return {
    /** Approves what the level covers, and asks about the rest. */
    raise: Effect.fnUntraced(function* (id: string, request: Request, answer: Answer) {
      const passes = request.kind === "approval" && (yield* passesUnasked(request, bounds))
      if (stopping) return yield* answer()
      if (passes) return yield* answer(Reply.Approve({}))
      open.set(id, { request, answer })
      yield* turns.emit([events.begin(id, request)])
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
        return answer?.(reply) ?? Effect.void
      }),

    /** The agent no longer waits for this one. */
    withdraw,
    lapseAll,
    beginTurn: ({ level, askEdits }: Pick<Bounds, "level" | "askEdits">) => {
      bounds = { ...bounds, level, askEdits }
      stopping = false
    },
    /** Until the next turn, nothing more is approved or asked. */
    stop: () => {
      stopping = true
    },
  }
}
export type Requests = ReturnType<typeof makeRequests>
