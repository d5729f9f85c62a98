import { Channel, Chunk, Effect, Stream } from "effect"
import { type ActionDetail, isRequest } from "./actions.ts"
import { type Action, Completed, eventsOf, type RunEvent } from "./events.ts"
import { failure, failureOf } from "./failure.ts"
import { Transcript } from "./transcript.ts"

/** Rewrites one run's events, one at a time, into what the contract allows. */
const makeEnforcer = (engine: string) => {
  const events = eventsOf(engine)
  const open = new Map<string, ActionDetail>()
  const settled = new Set<string>()
  const transcript = new Transcript()
  let stage: "before" | "running" | "over" = "before"
  let sessionId: string | undefined
  let model: string | undefined
  let mark: string | undefined

  const act = (action: Action): ReadonlyArray<RunEvent> => {
    const { id, detail } = action
    if (settled.has(id)) return []
    transcript.note(action)
    if (action.phase === "completed") {
      open.delete(id)
      if (isRequest(detail)) settled.add(id)
      return [action]
    }
    const known = open.has(id)
    open.set(id, detail)
    if (known === (action.phase === "updated")) return [action]
    return [known ? events.update(id, detail) : events.begin(id, detail)]
  }

  const complete = (end: Completed) => [
    ...Array.from(open, ([id, detail]) => events.finish(id, detail, end.outcome === "done" && !isRequest(detail))),
    transcript.complete(new Completed({ ...end, sessionId, model, mark }, { disableValidation: true })),
  ]

  return (event: RunEvent): ReadonlyArray<RunEvent> => {
    if (stage === "over") return []
    const first = stage === "before"
    stage = event._tag === "Completed" ? "over" : "running"
    if (event._tag !== "Action") {
      sessionId = event.sessionId ?? sessionId
      model = event.model ?? model
      mark ??= event.mark
    }
    if (event._tag === "Started") return first ? [event] : []
    const following = event._tag === "Action" ? act(event) : complete(event)
    return first ? [events.started({ sessionId, model, mark }), ...following] : following
  }
}

/**
 * Makes any stream keep the contract: one `Started`, any number of `Action`s with none left open, then one `Completed`.
 * A failure, a defect or an early end becomes a failed `Completed`, and whatever follows the end is dropped. However the
 * run ends, its `Completed` holds all that the agent said, and goes through `atEnd`.
 */
export const lawful = <E, R>(
  engine: string,
  inner: Stream.Stream<RunEvent, E, R>,
  atEnd: (end: Completed) => Effect.Effect<Completed> = Effect.succeed,
): Stream.Stream<RunEvent, never, R> =>
  Stream.suspend(() => {
    const { failed } = eventsOf(engine)
    const enforce = makeEnforcer(engine)
    type Relay = Channel.Channel<Chunk.Chunk<RunEvent>, Chunk.Chunk<RunEvent>, never, E, unknown, unknown>
    const pass = (given: ReadonlyArray<RunEvent>): Relay => {
      const events = given.flatMap(enforce)
      const last = events.at(-1)
      if (last?._tag !== "Completed") return Channel.flatMap(Channel.write(Chunk.unsafeFromArray(events)), () => relay)
      return Channel.unwrap(
        Effect.map(atEnd(last), (end) => Channel.write(Chunk.unsafeFromArray(events.with(-1, end)))),
      )
    }
    // One stage, since each costs every streamed word about as much as reading it does.
    const relay: Relay = Channel.readWithCause({
      onInput: (chunk: Chunk.Chunk<RunEvent>) => pass(Chunk.toReadonlyArray(chunk)),
      onFailure: (cause) => pass([failed(failureOf(cause))]),
      onDone: () => pass([failed(failure(`${engine} stopped without an answer. Try again.`))]),
    })
    return Stream.pipeThroughChannel(inner, relay)
  })
