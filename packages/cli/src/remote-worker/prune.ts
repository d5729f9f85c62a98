import { rm, utimes } from "node:fs/promises"
import { dirname, join } from "node:path"
import { entriesOf, statIfThere } from "@untether/core"
import { Clock, Effect, Schedule } from "effect"

/** Another bridge may be using another build here. A worker that is running needs its file no more. */
const UNUSED_FOR_MILLIS = 24 * 3600 * 1000

/** Keeps this build's file dated as in use, and removes the builds and drafts that nothing has used for a day. */
export const keepBundle = (script: string) =>
  Effect.gen(function* () {
    const now = yield* Clock.currentTimeMillis
    yield* Effect.tryPromise(() => utimes(script, new Date(now), new Date(now)))
    for (const { name } of yield* entriesOf(dirname(script))) {
      const file = join(dirname(script), name)
      const found = name.startsWith("worker-") ? yield* statIfThere(file) : undefined
      if (found && now - found.mtimeMs > UNUSED_FOR_MILLIS) yield* Effect.tryPromise(() => rm(file))
    }
  }).pipe(Effect.ignore, Effect.repeat(Schedule.spaced("1 hour")))
