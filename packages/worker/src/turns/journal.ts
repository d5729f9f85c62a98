import { Action, isDraft, OutputBudget, type RunEvent, Waitable, withoutOutput } from "@untether/core"
import { type JournalEntry, type Limit, makeTextCutter } from "@untether/machine"
import { Chunk, type Clock, Effect, Option, Stream } from "effect"

const MOST_IN_A_CHUNK = 256
/** A reader gets a message that is being written at most this often. Any other event ends the wait. */
const DRAFT_INTERVAL_MS = 40

/**
 * A turn's events, numbered. It keeps only the latest event of each action, so it grows with the work done rather than
 * with the words streamed, and it never waits for a reader.
 */
export class Journal {
  /** By number, with a hole for each event that was replaced. */
  private readonly slots = new Waitable<Array<JournalEntry | undefined>>([undefined])
  private readonly latest = new Map<string, number>()
  private readonly outputs = new OutputBudget<string>()
  /** The number of the latest event that is not a draft. */
  private lastUrgent = 0

  constructor(entries: ReadonlyArray<JournalEntry> = []) {
    for (const entry of entries) this.slots.value[entry.seq] = entry
  }

  get ended(): boolean {
    return this.slots.value.at(-1)?.event._tag === "Completed"
  }

  get entries(): ReadonlyArray<JournalEntry> {
    return this.slots.value.filter((entry) => entry !== undefined)
  }

  append(event: RunEvent, limit?: Limit): void {
    if (this.ended) return
    const slots = this.slots.value
    const seq = slots.length
    if (event._tag === "Action") {
      slots[this.latest.get(event.id) ?? 0] = undefined
      this.latest.set(event.id, seq)
    }
    if (!isDraft(event)) this.lastUrgent = seq
    slots.push(limit ? { seq, event, limit } : { seq, event })
    if (event._tag === "Action") for (const id of this.outputs.note(event.id, event.detail)) this.dropOutput(id)
    this.slots.touch()
  }

  private dropOutput(id: string): void {
    const seq = this.latest.get(id) ?? 0
    const event = this.slots.value[seq]?.event
    if (event?._tag !== "Action") return
    const bare = new Action({ ...event, detail: withoutOutput(event.detail) }, { disableValidation: true })
    this.slots.value[seq] = { seq, event: bare }
  }

  private next(last: number) {
    const slots = this.slots.value
    const found: Array<JournalEntry> = []
    let at = last
    while (at + 1 < slots.length && found.length < MOST_IN_A_CHUNK) {
      const entry = slots[++at]
      if (entry) found.push(entry)
    }
    return { found, at, behind: at + 1 < slots.length }
  }

  /** Waits for an entry after `seq`. Until `restUntil`, a draft is not enough. */
  private waitPast(seq: number, restUntil: number, clock: Clock.Clock) {
    const isUrgent = () => this.ended || this.lastUrgent > seq
    return Effect.flatMap(
      this.slots.until((slots) => this.ended || slots.length - 1 > seq),
      () => {
        // The clock may have been set back.
        const rest = Math.min(restUntil - clock.unsafeCurrentTimeMillis(), DRAFT_INTERVAL_MS)
        return rest > 0 && !isUrgent() ? Effect.timeoutOption(this.slots.until(isUrgent), rest) : Effect.void
      },
    )
  }

  /** What follows a number, until the turn has ended. */
  after(seq: number): Stream.Stream<JournalEntry> {
    const read = (clock: Clock.Clock) => {
      const cut = makeTextCutter()
      return Stream.paginateChunkEffect({ last: seq, restUntil: 0 }, ({ last, restUntil }) =>
        Effect.map(this.waitPast(last, restUntil, clock), () => {
          const { found, at, behind } = this.next(last)
          const rests = !behind && found.some(({ event }) => isDraft(event))
          const then = { last: at, restUntil: rests ? clock.unsafeCurrentTimeMillis() + DRAFT_INTERVAL_MS : 0 }
          return [Chunk.unsafeFromArray(found.map(cut)), behind || !this.ended ? Option.some(then) : Option.none()]
        }),
      )
    }
    return Stream.unwrap(Effect.map(Effect.clock, read))
  }
}
