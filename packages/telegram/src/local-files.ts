import { open, stat } from "node:fs/promises"
import { Effect, Stream } from "effect"
import { ApiError } from "./errors.ts"

/** The path holds the bot's token, so no message names it. */
const refused = (message: string) => new ApiError({ code: 400, message })

const unreadable = () =>
  refused(
    "the file is on the Bot API server's disk, where untether cannot read it. Share that folder, at the same path.",
  )

export const notLocal = () =>
  refused(
    "the Bot API server gave a path on its disk. If it runs with `--local`, set `api_local = true` beside `api_base_url`.",
  )

/** A server that runs with `--local` serves no files. It names them on its own disk. */
export const readServerFile = (path: string): Stream.Stream<Uint8Array, ApiError> =>
  Effect.tryPromise({ try: () => stat(path), catch: unreadable }).pipe(
    Effect.filterOrFail((found) => found.isFile(), unreadable),
    Effect.zipRight(
      Effect.acquireRelease(Effect.tryPromise({ try: () => open(path), catch: unreadable }), (file) =>
        Effect.promise(() => file.close()),
      ),
    ),
    Effect.map((file) =>
      Stream.fromAsyncIterable<Uint8Array, ApiError>(file.createReadStream({ autoClose: false }), unreadable),
    ),
    Stream.unwrapScoped,
  )
