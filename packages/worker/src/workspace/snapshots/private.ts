import { existsSync, realpathSync } from "node:fs"
import { basename, dirname, extname, join, relative } from "node:path"
import { isInside } from "@untether/core"
import { workspaceError } from "@untether/machine"
import { Effect } from "effect"

/** State that no snapshot may hold, no diff may show and no undo may touch, by absolute path. */
export interface PrivateState {
  /** A project may share its folder with the config, so a folder here that is the project itself does not count. */
  readonly bridge: ReadonlyArray<string>
  readonly engines: ReadonlyArray<string>
}

export interface Sealed {
  /** Relative to the directory. They need not exist. */
  readonly paths: ReadonlyArray<string>
  readonly covers: (path: string) => boolean
}

/** Synchronous, because each turn waits for dozens of these, and most of the paths do not exist. */
const locate = (path: string): string =>
  existsSync(path) ? realpathSync.native(path) : join(locate(dirname(path)), basename(path))

/** The private state that lies in a directory, given by its real path. */
export const sealedIn = Effect.fnUntraced(function* (directory: string, state: PrivateState) {
  const [bridge, engines] = [state.bridge.map(locate), state.engines.map(locate)]
  if (engines.includes(directory))
    return yield* workspaceError(
      "refused",
      `\`${directory}\` holds an agent's own logins and sessions. Use git in a terminal to review it.`,
    )
  const inside = [...bridge, ...engines].filter((path) => path !== directory && isInside(directory, path))
  const paths = [...new Set(inside.map((path) => relative(directory, path)))]
  // A private file's backups and drafts, such as `.claude.json.backup`, are private too.
  const prefixes = paths.flatMap((path) => (extname(path) ? [`${path}/`, `${path}.`] : [`${path}/`]))
  const covers = (path: string) => paths.includes(path) || prefixes.some((prefix) => path.startsWith(prefix))
  return { paths, covers } satisfies Sealed
})
