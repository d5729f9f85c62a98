import { Action, isDraft, OutputBudget, type RunEvent, Waitable, withoutOutput } from "@untether/core"
import { type JournalEntry, type Limit, makeTextCutter } from "@untether/machine"
import { Chunk, type Clock, Effect, Option, Stream } from "effect"

const MOST_IN_A_CHUNK = 256
/** A reader gets a message that is being written at most this often. Any other event ends the wait. */
const LEAST_DRAFT_GAP = 40

/** How far a reader has got, when that was, and how many ms it then rests from drafts. */
interface Reading {
  readonly seq: number
  readonly since: number
  readonly gap: number
}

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

  /** Waits for an entry after `seq`. Until `gap` has passed `since` the last read, a draft is not enough. */
  private waitPast({ seq, since, gap }: Reading, clock: Clock.Clock) {
    const isUrgent = () => this.ended || this.lastUrgent > seq
    return Effect.flatMap(
      this.slots.until((slots) => this.ended || slots.length - 1 > seq),
      () => {
        // The clock may have been set back.
        const rest = gap - Math.max(0, clock.unsafeCurrentTimeMillis() - since)
        return rest > 0 && !isUrgent() ? Effect.timeoutOption(this.slots.until(isUrgent), rest) : Effect.void
      },
    )
  }

  /** What follows a number, until the turn has ended. The gap between one message's drafts doubles up to `widestGap`. */
  after(seq: number, widestGap = LEAST_DRAFT_GAP): Stream.Stream<JournalEntry> {
    const read = (clock: Clock.Clock) => {
      const cut = makeTextCutter()
      return Stream.paginateChunkEffect({ seq, since: 0, gap: 0 }, (last: Reading) =>
        Effect.map(this.waitPast(last, clock), () => {
          const { found, at, behind } = this.next(last.seq)
          const rests = !behind && found.some(({ event }) => isDraft(event))
          const wider = this.lastUrgent > last.seq ? 0 : Math.min(2 * last.gap, widestGap)
          const then = {
            seq: at,
            since: clock.unsafeCurrentTimeMillis(),
            gap: rests ? Math.max(LEAST_DRAFT_GAP, wider) : 0,
          }
          return [Chunk.unsafeFromArray(found.map(cut)), behind || !this.ended ? Option.some(then) : Option.none()]
        }),
      )
    }
    return Stream.unwrap(Effect.map(Effect.clock, read))
  }
}
