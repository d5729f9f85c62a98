import { Action, OutputBudget, type RunEvent, Waitable, withoutOutput } from "@untether/core"
import type { JournalEntry, Limit } from "@untether/machine"
import { Chunk, Effect, Option, Stream } from "effect"

const MOST_IN_A_CHUNK = 256

/**
 * A turn's events, numbered. It keeps only the latest event of each action, so it grows with the work done rather than
 * with the words streamed, and it never waits for a reader.
 */
export class Journal {
  /** By number, with a hole for each event that was replaced. */
  private readonly slots = new Waitable<Array<JournalEntry | undefined>>([undefined])
  private readonly latest = new Map<string, number>()
  private readonly outputs = new OutputBudget<string>()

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

  /** What follows a number, until the turn has ended. */
  after(seq: number): Stream.Stream<JournalEntry> {
    return Stream.paginateChunkEffect(seq, (last) =>
      Effect.map(
        this.slots.until((slots) => (slots.length > last + 1 || this.ended) && slots),
        (slots) => {
          const found: Array<JournalEntry> = []
          let at = last
          while (at + 1 < slots.length && found.length < MOST_IN_A_CHUNK) {
            const entry = slots[++at]
            if (entry) found.push(entry)
          }
          const more = at + 1 < slots.length || !this.ended
          return [Chunk.unsafeFromArray(found), more ? Option.some(at) : Option.none()] as const
        },
      ),
    )
  }
}
