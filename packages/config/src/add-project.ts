import { accessSync, constants, statSync } from "node:fs"
import { Effect, Either } from "effect"
import { ConfigError, codeOf } from "./config-error.ts"
import { patchOf, writePrivately } from "./edit.ts"
import { type LoadOptions, loadLayered } from "./load.ts"
import { readText } from "./read.ts"
import { firstLoad, type InForce } from "./reload.ts"
import { tableAt, withValue } from "./table.ts"

/** Adds projects to the config's file, and puts them in force. */
export interface ProjectWriter {
  /** Fails if `add` would, as things stand. */
  readonly check: (alias: string) => Effect.Effect<void, ConfigError>
  /** `alias` is in lower case, and `path` is absolute on its machine. */
  readonly add: (alias: string, path: string, machine?: string) => Effect.Effect<void, ConfigError>
}

/** A new file would take the place of a read-only one all the same, and root may write to any. */
const requireWritable = (path: string) => {
  const refusal = (why: string) =>
    new ConfigError("unwritable", `${path} is read-only${why}. Make it writable, or add the project where it is made.`)
  return Either.try({
    try: () => {
      accessSync(path, constants.W_OK)
      return statSync(path).mode
    },
    catch: (error) => refusal(` (${codeOf(error)})`),
  }).pipe(
    Either.filterOrLeft(
      (mode) => (mode & 0o222) !== 0,
      () => refusal(""),
    ),
  )
}

/** The file's text as it now stands, if the project can be added to it. It may have been edited since it was loaded. */
export const openForProject = (path: string, options: LoadOptions, alias: string): Either.Either<string, ConfigError> =>
  Either.gen(function* () {
    const text = yield* readText(path)
    const { table } = yield* firstLoad(text, path, options)
    yield* requireWritable(path)
    if (!Object.keys(tableAt(table, "projects")).some((name) => name.trim().toLowerCase() === alias)) return text
    const message = `${path} has a project \`${alias}\` already. Choose another alias, or send /restart to use that one.`
    return yield* Either.left(new ConfigError("bad-key", message))
  })

/** Writes the project, and gives the settings with it. No other edit of the file is put in force by this. */
export const writeProject = Effect.fnUntraced(function* (
  path: string,
  options: LoadOptions,
  inForce: InForce,
  project: { readonly alias: string; readonly path: string; readonly machine?: string | undefined },
) {
  const { alias, ...values } = project
  const set = Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : [[["projects", alias, name], value] as const],
  )
  const text = yield* openForProject(path, options, alias)
  const table = set.reduce((before, [key, value]) => withValue(before, key, value), inForce.table)
  const { config } = yield* loadLayered({ table, origins: [] }, path, options)
  const patched = yield* patchOf(text, { set }, path)
  yield* writePrivately(path, async () => patched, text)
  return { ...inForce, table, config } satisfies InForce
})
