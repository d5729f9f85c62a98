import { lawful, type RunEvent, Waitable } from "@untether/core"
import { Chunk, Effect, Stream } from "effect"

/** The part of a terminal's turn that the phone is shown, as a run's events. */
export class View {
  /** The phone has taken part in the turn, or has asked to see it, so it gets the answer. */
  wanted = false
  /** The person was last at the phone, so a request does not wait for the desk. */
  eager = false
  /** The requests that it has been given, and that are still open. */
  readonly shown = new Set<string>()
  private readonly unread = new Waitable<Array<RunEvent>>([])
  readonly events: Stream.Stream<RunEvent>

  constructor(engine: string) {
    const next = this.unread.until((events) => events.length > 0 && events)
    this.events = lawful(
      engine,
      Stream.repeatEffectChunk(Effect.map(next, (events) => Chunk.unsafeFromArray(events.splice(0)))),
    )
  }

  add(...events: ReadonlyArray<RunEvent>): void {
    this.unread.value.push(...events)
    this.unread.touch()
  }

  /** The person has done something on the phone. */
  engage(): this {
    return Object.assign(this, { wanted: true, eager: true })
  }
}
