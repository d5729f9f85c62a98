import { Stream } from "effect"
import type { JournalEntry } from "./turns.ts"

/** Reads a turn's journal, and after a failure of the class `Lost` reads on from the last entry. */
export const resumingEvents = <E, Lost>(
  Lost: abstract new (...args: never) => Lost,
  read: (after: number) => Stream.Stream<JournalEntry, E | NoInfer<Lost>>,
  after: number,
): Stream.Stream<JournalEntry, E> =>
  Stream.suspend(() => {
    let last = after
    return read(after).pipe(
      Stream.map((entry) => {
        last = entry.seq
        return entry
      }),
      Stream.catchAll((error) => (error instanceof Lost ? resumingEvents(Lost, read, last) : Stream.fail(error as E))),
    )
  })
