import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { Configuration, statePath } from "@untether/config"
import { Effect } from "effect"

/** The bodies of accepted requests, by firing. An upload would bloat the database, and hold it up meanwhile. */
export const makeBodies = Effect.map(Configuration, (configuration) => {
  const folder = statePath(configuration, "-webhooks")
  const discard = (id: string) => Effect.ignore(Effect.tryPromise(() => rm(join(folder, id))))
  return {
    discard,
    keep: (id: string, body: Uint8Array) =>
      Effect.promise(async () => {
        await mkdir(folder, { recursive: true, mode: 0o700 })
        await writeFile(join(folder, id), body, { mode: 0o600, flush: true })
      }),
    read: (id: string) => Effect.promise(() => readFile(join(folder, id))),
    /** Removes what a crash left with no firing. */
    keepOnly: (ids: ReadonlySet<string>) =>
      Effect.flatMap(
        Effect.promise(() => readdir(folder).catch(() => [])),
        (names) =>
          Effect.forEach(
            names.filter((name) => !ids.has(name)),
            discard,
          ),
      ),
  }
})
