import { Action, isDraft, OutputBudget, type RunEvent, Waitable, withoutOutput } from "@untether/core"
import { asTextDeltas, type JournalEntry, type Limit } from "@untether/machine"
import { Chunk, Effect, Option, Stream } from "effect"

const MOST_IN_A_CHUNK = 256
/** A reader gets a message that is being written at most this often. Any other event ends the wait. */
const DRAFT_INTERVAL = "40 millis"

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
    const behind = at + 1 < slots.length
    const rests = !behind && found.some(({ event }) => isDraft(event))
    return [Chunk.unsafeFromArray(found), behind || !this.ended ? Option.some({ at, rests }) : Option.none()] as const
  }

  private waitPast(seq: number, rests: boolean) {
    let resting = rests
    const wake = Effect.sync(() => {
      resting = false
      this.slots.touch()
    })
    return Effect.zipRight(
      rests ? Effect.fork(Effect.delay(wake, DRAFT_INTERVAL)) : Effect.void,
      this.slots.until((slots) => this.ended || (resting ? this.lastUrgent : slots.length - 1) > seq),
    )
  }

  /** What follows a number, until the turn has ended. */
  after(seq: number): Stream.Stream<JournalEntry> {
    return asTextDeltas(
      Stream.paginateChunkEffect({ at: seq, rests: false }, ({ at, rests }) =>
        Effect.map(this.waitPast(at, rests), () => this.next(at)),
      ),
    )
  }
}
