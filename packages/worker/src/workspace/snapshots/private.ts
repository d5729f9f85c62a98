import { existsSync, realpathSync } from "node:fs"
import { basename, dirname, extname, join, relative } from "node:path"
import { isInside } from "@untether/core"
import { Effect, Schema } from "effect"
import { workspaceError } from "../error.ts"

/** State that no snapshot may hold, no diff may show and no undo may touch, by absolute path. */
export const PrivateState = Schema.Struct({
  /** A project may share its folder with the config, so a folder here that is the project itself does not count. */
  bridge: Schema.Array(Schema.String),
  engines: Schema.Array(Schema.String),
})
export type PrivateState = typeof PrivateState.Type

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
