import { watch } from "node:fs"
import { basename, dirname } from "node:path"
import { realLocation } from "@untether/core/disk"
import { type Duration, Effect, Either, Option, Queue } from "effect"
import { ConfigError, codeOf } from "./config-error.ts"
import { readText } from "./read.ts"

/** A save may be several writes. */
const QUIET = "200 millis"
/** How long a file that does not load may take to become whole. */
const GRACE = "1 second"

/** Watches the folder, because a save by rename replaces the file. The database is there too, hence the filter. */
const watchName = (file: string, touched: Queue.Queue<void>) =>
  Effect.acquireRelease(
    Effect.try(() =>
      watch(dirname(file), (_, name) => {
        if (name === null || name === basename(file)) touched.unsafeOffer()
      }).on("error", () => touched.unsafeOffer()),
    ),
    (watcher) => Effect.sync(() => watcher.close()),
  ).pipe(
    Effect.catchAll(({ cause }) =>
      Effect.logWarning(`${file} cannot be watched (${codeOf(cause)}). Restart to apply edits.`),
    ),
  )

/** Hands the file's text to `apply` now and after each save, and reports a failure once it has lasted. */
export const followFile = (
  path: string,
  apply: (text: string) => Effect.Effect<void, ConfigError>,
  reject: (error: ConfigError) => Effect.Effect<void>,
): Effect.Effect<never> => {
  const empty = new ConfigError("invalid", `${path} is empty. Restore its settings.`)
  const attempt = Effect.suspend(() =>
    Either.filterOrLeft(
      readText(path),
      (text) => text.trim() !== "",
      () => empty,
    ),
  ).pipe(Effect.flatMap(apply))

  // Each round looks afresh at where a link leads, and reads only once it is watching.
  const round = Effect.gen(function* () {
    const touched = yield* Queue.sliding<void>(1)
    for (const file of new Set([path, yield* realLocation(path)])) yield* watchName(file, touched)
    const touchedWithin = (time: Duration.DurationInput) =>
      Effect.map(Effect.timeoutOption(touched.take, time), Option.isSome)

    yield* Effect.matchEffect(attempt, {
      onSuccess: () => touched.take,
      onFailure: (error) => Effect.unlessEffect(Effect.zipRight(reject(error), touched.take), touchedWithin(GRACE)),
    })
    yield* Effect.repeat(touchedWithin(QUIET), { while: (again) => again })
  })
  return Effect.forever(Effect.scoped(round))
}
