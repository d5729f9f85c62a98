import { randomUUID } from "node:crypto"
import { renameSync } from "node:fs"
import { mkdir, readFile, rm, writeFile } from "node:fs/promises"
import { dirname } from "node:path"
import { realLocation } from "@untether/core/disk"
import type { Engine } from "@untether/core/engine"
import { Effect, Either } from "effect"
import { ConfigError, codeOf } from "./config-error.ts"
import { type Fault, faultsOf } from "./faults.ts"
import { layer, properKey } from "./layering.ts"
import { describe, invalid, judge } from "./load.ts"
import type { Edit } from "./patch.ts"
import { parseToml, readText } from "./read.ts"
import { noSuchKey } from "./show.ts"
import { dotted, type KeyPath, startsWith, type Table, valueAt } from "./table.ts"

export type { Edit }

export interface EditOptions {
  readonly engines: ReadonlyArray<Engine>
  /** Copy a file that is not TOML to `<path>.bak` and start afresh, rather than fail. */
  readonly replaceMalformed?: boolean | undefined
}

/**
 * A crash leaves the old file or the new one. A link stays a link. With `replaces`, the file must still hold that
 * text, so that what someone has just saved is not lost.
 */
export const writePrivately = Effect.fnUntraced(function* (
  path: string,
  content: () => Promise<string | Buffer>,
  replaces?: string,
) {
  const target = yield* realLocation(path)
  const draft = `${target}.${randomUUID()}.tmp`
  const putInPlace = () => {
    if (replaces === undefined || Either.getOrUndefined(readText(path)) === replaces) return renameSync(draft, target)
    throw new ConfigError("unwritable", `${path} was edited just now, so it was left as it is. Try again.`)
  }
  yield* Effect.tryPromise({
    try: async () => {
      await mkdir(dirname(target), { recursive: true, mode: 0o700 })
      await writeFile(draft, await content(), { mode: 0o600, flag: "wx", flush: true })
        .then(putInPlace)
        .finally(() => rm(draft, { force: true }))
    },
    catch: (error) =>
      error instanceof ConfigError
        ? error
        : new ConfigError(
            "unwritable",
            `${path} cannot be written (${codeOf(error)}). Check its folder and the free space.`,
          ),
  })
}, Effect.uninterruptible)

/**
 * A config that loads must still load. One that does not yet may be built up or mended a key at a time,
 * so there only the values being set are judged. The environment is left out: it could mask a wrong value.
 */
const review = (before: Table, after: Table, keys: ReadonlyArray<KeyPath>, path: string, { engines }: EditOptions) => {
  const verdictOn = (table: Table) => judge(layer(table, { engines }).table, path, { engines })
  const [was, now] = [verdictOn(before), verdictOn(after)]
  const proper = keys.map((key) => properKey(key, after, engines))
  const justSet = (fault: Fault) =>
    !fault.incomplete && proper.some((key) => startsWith(key, fault.key) || startsWith(fault.key, key))
  const lines = (faults: ReadonlyArray<Fault>) => faults.map((fault) => describe(fault, path))

  const refused = [
    ...faultsOf(now.config).filter((fault) => Either.isRight(was.config) || justSet(fault)),
    ...now.tolerated.filter(justSet),
  ]
  if (refused.length > 0) return Either.left(invalid(lines(refused)))

  const overruled = keys.flatMap((key) => {
    const stronger = properKey(key, after, engines)
    return stronger !== key && valueAt(after, stronger) !== undefined
      ? [{ key, says: `has no effect while \`${dotted(stronger)}\` is set.` }]
      : []
  })
  const known = lines(was.warnings)
  return Either.right(lines([...now.warnings, ...overruled]).filter((warning) => !known.includes(warning)))
}

export const patchOf = (text: string, edit: Edit, path: string) =>
  Effect.flatMap(
    Effect.promise(() => import("./patch.ts")),
    ({ patchToml }) => patchToml(text, edit, path),
  )

const open = (path: string) =>
  Either.flatMap(readText(path), (text) => Either.map(parseToml(text, path), (table) => ({ text, table })))

/**
 * Makes all of the changes or none, keeping comments, order and line ends. With only `set`, a missing file is made.
 * Gives the warnings that the changes bring, such as for a misspelt key.
 */
export const editConfig = Effect.fnUntraced(function* (path: string, edit: Edit, options: EditOptions) {
  const { set = [], unset = [] } = edit
  const opened = open(path)
  const failure = Either.isLeft(opened) ? opened.left.kind : undefined
  const replacing = failure === "malformed" && options.replaceMalformed
  const afresh = replacing || (failure === "no-file" && unset.length === 0)
  const { text, table } = afresh ? { text: "", table: {} } : yield* opened

  const absent = unset.find((key) => valueAt(table, key) === undefined)
  if (absent) return yield* Effect.fail(noSuchKey(path, absent))

  const patched = yield* patchOf(text, edit, path)
  const keys = set.map(([key]) => key)
  const warnings = yield* review(table, yield* parseToml(patched, path), keys, path, options)
  if (replacing) yield* writePrivately(`${path}.bak`, () => readFile(path))
  yield* writePrivately(path, async () => patched, afresh ? undefined : text)
  return { warnings }
})
