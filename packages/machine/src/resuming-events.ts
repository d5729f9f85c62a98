import { Chunk, Stream } from "effect"
import type { EventsRequest, JournalEntry } from "./turns.ts"

/** Reads a turn's journal, and after a failure of the class `Lost` reads on from the last entry. */
export const resumingEvents =
  <E, Lost>(
    Lost: abstract new (...args: never) => Lost,
    read: (request: EventsRequest) => Stream.Stream<JournalEntry, E | NoInfer<Lost>>,
  ) =>
  (request: EventsRequest): Stream.Stream<JournalEntry, E> =>
    Stream.suspend(() => {
      let { after } = request
      return read(request).pipe(
        Stream.mapChunks((entries) => {
          after = Chunk.toReadonlyArray(entries).at(-1)?.seq ?? after
          return entries
        }),
        Stream.catchAll((error) =>
          error instanceof Lost ? resumingEvents(Lost, read)({ ...request, after }) : Stream.fail(error as E),
        ),
      )
    })
