// Codex's permission profiles, which hold its sandbox to the policy. They list what may be read and deny nothing,
// because with any `deny` entry Codex keeps even an approved command in the sandbox, off the network.
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import {
  type Confinement,
  confinementOf,
  entriesOf,
  excludesFileOf,
  type HostBounds,
  isInside,
  realLocation,
} from "@untether/core"
import { Effect, Either } from "effect"
import { installFile } from "../install.ts"
import { codexHome } from "./config.ts"
import type { Config, Table } from "./schema.ts"

export const PROFILES = { none: "untether-read", project: "untether-write" } as const

/** A thread is loaded on a built-in profile: ours would slow the load, and a writable one marks the project as trusted. */
export const LOADING_PROFILE = ":read-only"

/** Each readable path adds a few milliseconds to every command, and the list goes to the model. */
const MAX_READABLE = 400

/** Codex takes such a name for a pattern, and refuses the whole profile. */
const isLiteral = (path: string) => !/[*?[\]]/.test(path)

/** The paths that cover all of `folder` except the hidden ones. A link is judged by its target. */
const readableIn = (folder: string, hidden: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<string>> =>
  Effect.flatMap(entriesOf(folder), (entries) =>
    Effect.forEach(entries, (entry) =>
      Effect.gen(function* () {
        const path = join(folder, entry.name)
        const real = entry.isSymbolicLink() ? yield* realLocation(path) : path
        if (["/proc", "/dev", ...hidden].some((secret) => isInside(secret, real))) return []
        if (!hidden.some((secret) => isInside(real, secret))) return [path]
        return entry.isDirectory() ? yield* readableIn(path, hidden) : []
      }),
    ),
  ).pipe(Effect.map((paths) => paths.flat()))

/** The folders beside the project that the user's config lets commands write in. */
const writableFolders = ({ sandbox_workspace_write: own = {} }: Config, { env }: HostBounds) => [
  ...(own.writable_roots ?? []),
  ...(own.exclude_slash_tmp ? [] : ["/tmp"]),
  ...(own.exclude_tmpdir_env_var || !env.TMPDIR ? [] : [env.TMPDIR]),
]

const entries = (paths: ReadonlyArray<string>, access: "read" | "write") =>
  Object.fromEntries(paths.filter(isLiteral).map((path) => [path, access]))

/** Codex puts an empty file in the place of each absent one, and `git add -A` must not take those. */
const hidingPlaceholders = Effect.fnUntraced(
  function* ({ absent }: Confinement, bounds: HostBounds) {
    const theirs = yield* excludesFileOf(bounds)
    const own = yield* Effect.promise(() => readFile(theirs, "utf8").catch(() => ""))
    const file = yield* installFile(codexHome(bounds), [own, ...absent, ""].join("\n"), ".gitignore")
    const variables = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.excludesFile", GIT_CONFIG_VALUE_0: file }
    return Object.fromEntries(
      Object.entries(variables).map(([name, value]) => [`shell_environment_policy.set.${name}`, value]),
    )
  },
  Effect.orElseSucceed(() => ({})),
)

/** The thread settings that define our profiles, or why none would hold, as the end of a sentence. */
export const sandboxSettings = Effect.fnUntraced(function* (
  config: Config,
  bounds: HostBounds,
): Effect.fn.Return<Either.Either<Table, string>> {
  const writable = writableFolders(config, bounds)
  const found = yield* confinementOf(bounds, writable)
  if (Either.isLeft(found)) return Either.left(found.left)
  const { hidden, readOnly, absent, pinned } = found.right
  const readable = hidden.length > 0 ? yield* readableIn("/", hidden) : ["/"]
  if (readable.length > MAX_READABLE)
    return Either.left(`over ${MAX_READABLE} files and folders lie beside untether's own, and it must list each one`)
  const reading = { ":minimal": "read", ...entries(readable, "read") }
  const writing = {
    ...entries([...writable, ...pinned], "write"),
    ...entries(readOnly, "read"),
    ":workspace_roots": { ".": "write", ...entries(absent, "read") },
  }
  return Either.right({
    default_permissions: LOADING_PROFILE,
    [`permissions.${PROFILES.none}`]: { filesystem: { ...reading, ":workspace_roots": { ".": "read" } } },
    [`permissions.${PROFILES.project}`]: {
      filesystem: { ...reading, ...writing },
      network: { enabled: config.sandbox_workspace_write?.network_access ?? false },
    },
    ...(yield* hidingPlaceholders(found.right, bounds)),
  })
})
