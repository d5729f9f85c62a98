// Codex's permission profiles, which hold its sandbox to the policy. They list what may be read and deny nothing,
// because with any `deny` entry Codex keeps even an approved command in the sandbox, off the network.

import { delimiter, join } from "node:path"
import {
  type Confinement,
  confinementOf,
  entriesOf,
  excludesFileOf,
  exposedIn,
  type HostBounds,
  isInside,
  realLocation,
} from "@untether/core"
import { Effect, Record } from "effect"
import { textIn } from "../files.ts"
import { installFile } from "../install.ts"
import type { Temporary } from "../sandbox/temporary.ts"
import { codexHome } from "./about.ts"
import { PRELUDE_VARIABLES } from "./prelude.ts"
import type { Config, Table } from "./schema.ts"

export const PROFILES = { none: "untether-read", project: "untether-write" } as const

/** A thread is loaded on a built-in profile: ours would slow the load, and a writable one marks the project as trusted. */
export const LOADING_PROFILE = ":read-only"

/** With no network, Codex refuses `listen` and Node's `execSync`. Behind its proxy, which allows no host, both work. */
export const PROXY_FEATURE = "network_proxy"
const OWN_LOOPBACK = { enabled: true, allow_local_binding: true }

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
  function* ({ absent }: Confinement, theirs: string, bounds: HostBounds) {
    const own = yield* textIn(theirs)
    const file = yield* installFile(codexHome(bounds), [own, ...absent, ""].join("\n"), ".gitignore")
    return { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "core.excludesFile", GIT_CONFIG_VALUE_0: file }
  },
  Effect.orElseSucceed(() => ({})),
)

/** Of a temporary folder that holds something private, commands see only the home folder and their own programs. */
const crowdIn = Effect.fnUntraced(function* (folder: string, { home }: Confinement, { env }: HostBounds) {
  const needed = [home, ...(env.PATH ?? "").split(delimiter)]
  const paths = (yield* entriesOf(folder)).map(({ name }) => join(folder, name))
  return paths.filter((path) => !needed.some((each) => isInside(path, each)))
})

/**
 * The thread settings that define our profiles, or why none would hold, as the end of a sentence. `temporary` is given
 * at the `sandbox` level, where the user's config widens nothing.
 */
export const sandboxSettings = Effect.fnUntraced(function* (
  config: Config,
  bounds: HostBounds,
  temporary?: Temporary,
): Effect.fn.Return<Table, string> {
  const [confinement, excludesFile] = yield* Effect.zip(
    Effect.flatten(confinementOf(bounds, temporary?.folders ?? writableFolders(config, bounds))),
    excludesFileOf(bounds),
    { concurrent: true },
  )
  const { project, hidden, readOnly, absent, pinned } = confinement
  const closed = temporary ? confinement.writable.filter((folder) => exposedIn(confinement, folder)) : []
  const writable = [
    ...confinement.writable.filter((folder) => !closed.includes(folder)),
    ...(temporary && closed.length > 0 ? [temporary.scratch] : []),
  ]
  const [exposed] = [project, ...writable].flatMap((folder) => exposedIn(confinement, folder) ?? [])
  if (exposed) return yield* Effect.fail(exposed)
  const isOpen = (path: string) => [project, ...writable].some((folder) => isInside(folder, path))
  const unlisted = [
    ...hidden,
    ...(yield* Effect.forEach(closed, (folder) => crowdIn(folder, confinement, bounds))).flat(),
  ]
  const readable = unlisted.length > 0 ? yield* readableIn("/", unlisted) : ["/"]
  if (readable.length > MAX_READABLE)
    return yield* Effect.fail(
      `over ${MAX_READABLE} files and folders lie beside the private ones, and it must list each one`,
    )
  const reading = { ":minimal": "read", ...entries(readable, "read") }
  const writing = {
    ...entries([...writable, ...pinned.filter(isOpen)], "write"),
    ...entries(
      readOnly.filter((path) => isOpen(path) || !hidden.some((secret) => isInside(path, secret))),
      "read",
    ),
    ":workspace_roots": { ".": "write", ...entries(absent, "read") },
  }
  const variables: Record<string, string | undefined> = {
    ...(yield* hidingPlaceholders(confinement, excludesFile, bounds)),
    ...(temporary && { ...temporary.variables, ...PRELUDE_VARIABLES }),
    ...(temporary && closed.length > 0 && { TMPDIR: temporary.scratch }),
  }
  return {
    default_permissions: LOADING_PROFILE,
    [`permissions.${PROFILES.none}`]: { filesystem: { ...reading, ":workspace_roots": { ".": "read" } } },
    [`permissions.${PROFILES.project}`]: {
      filesystem: { ...reading, ...writing },
      network: temporary ? OWN_LOOPBACK : { enabled: config.sandbox_workspace_write?.network_access ?? false },
    },
    ...(temporary && { [`features.${PROXY_FEATURE}`]: true }),
    ...Record.mapKeys(variables, (name) => `shell_environment_policy.set.${name}`),
  }
}, Effect.either)
