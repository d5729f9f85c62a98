import { isAbsolute, relative, sep } from "node:path"
import { Effect } from "effect"
import type { Approval } from "./actions.ts"
import { realLocation } from "./disk.ts"
import type { Level } from "./levels.ts"

export const isInside = (folder: string, path: string): boolean => {
  const way = relative(folder, path)
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

/** Writing here amounts to running a command later: git hooks, and the agents' own settings. */
const RUNS_CODE = /(^|\/)(\.git|\.claude|\.codex|\.gemini|\.opencode|\.pi|\.amp|\.mcp\.json|opencode\.jsonc?)(\/|$)/i

export interface Bounds {
  readonly level: Level
  readonly askEdits?: boolean | undefined
  readonly cwd: string
  /** Folders, such as the bridge's config folder, whose use asks at every level. */
  readonly guarded: ReadonlyArray<string>
}

/** The ladder itself, for a request from an engine that leaves the decision to us. Symbolic links are followed. */
export const passesUnasked = Effect.fnUntraced(function* (approval: Approval, bounds: Bounds) {
  const paths = yield* Effect.forEach(approval.paths ?? [], realLocation)
  const guarded = yield* Effect.forEach(bounds.guarded, realLocation)
  const cwd = yield* realLocation(bounds.cwd)
  // A project may itself lie under a guarded folder, as when the config is kept in the home directory.
  const isGuarded = (path: string) =>
    guarded.some(
      (folder) => isInside(folder, path) && !(isInside(cwd, path) && isInside(folder, cwd) && folder !== cwd),
    )
  const named = approval.paths ? false : bounds.guarded.some((folder) => namesFolder(approval.subject, folder, cwd))
  if (named || paths.some(isGuarded)) return false
  if (bounds.level === "full" || approval.access === "read") return true
  const editsPass = (bounds.level === "edits" || bounds.level === "auto") && !bounds.askEdits
  const inProject = (path: string) => isInside(cwd, path) && !RUNS_CODE.test(relative(cwd, path))
  return editsPass && approval.access === "edit" && paths.length > 0 && paths.every(inProject)
})

/** A courtesy, not a sandbox: a command can spell a path in endless ways. */
const namesFolder = (text: string, folder: string, cwd: string) => {
  const name = folder.split(sep).at(-1) ?? ""
  const byName = name.startsWith(".") && text.split(/[\s/"'`=;|&<>()]/).includes(name)
  return !isInside(folder, cwd) && (text.includes(folder) || byName)
}
