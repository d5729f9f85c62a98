import { lstat, mkdir } from "node:fs/promises"
import { join } from "node:path"
import { type EngineError, engineError, existing, type Host, realLocation } from "@untether/core"
import { Effect } from "effect"
import { onceItWorks } from "../once.ts"

export interface Temporary {
  /** The machine's temporary folders, by their real locations, the user's choice first. */
  readonly folders: ReadonlyArray<string>
  /** A folder inside the first, for this user alone. */
  readonly scratch: string
  /** For tools that stop when they cannot write to their cache in the home folder. */
  readonly variables: Readonly<Record<string, string>>
}

const ensurePrivate = (folder: string) =>
  Effect.tryPromise(() => mkdir(folder, { recursive: true, mode: 0o700 }).then(() => lstat(folder))).pipe(
    Effect.filterOrFail((found) => found.isDirectory() && found.uid === process.getuid?.()),
    Effect.mapError(() =>
      engineError(`The sandbox needs \`${folder}\` to be a folder of your own. Remove it, or set TMPDIR.`),
    ),
  )

/** The folders are located once, so that no command can later swap one for a link. */
export const makeTemporary = Effect.fnUntraced(function* ({ env }: Host) {
  const given = env.TMPDIR ? [env.TMPDIR, "/tmp"] : ["/tmp"]
  const located = yield* onceItWorks(
    Effect.suspend(() => Effect.flatMap(existing(given), Effect.forEach(realLocation))),
  )
  return Effect.flatMap(located, (folders): Effect.Effect<Temporary, EngineError> => {
    const scratch = join(folders[0] ?? "/tmp", `untether-sandbox-${process.getuid?.()}`)
    const variables = { GOCACHE: join(scratch, "go-build"), UV_CACHE_DIR: join(scratch, "uv") }
    return Effect.as(ensurePrivate(scratch), { folders, scratch, variables })
  })
})
