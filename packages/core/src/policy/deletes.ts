import { lstat } from "node:fs/promises"
import { basename, dirname, join, relative } from "node:path"
import { Effect } from "effect"
import { realLocation } from "../disk.ts"
import { isInside } from "../paths.ts"
import type { Places } from "./bounds.ts"
import { askGit } from "./git.ts"

/** Deleting a link leaves its target, unless the path goes on through it. */
export const victimOf = (path: string) =>
  /\/\.{0,2}$/.test(path)
    ? realLocation(path)
    : Effect.map(realLocation(dirname(path)), (folder) => join(folder, basename(path)))

const exists = (path: string) => Effect.isSuccess(Effect.tryPromise(() => lstat(path)))

const STATUS = ["--literal-pathspecs", "status", "--porcelain", "-z", "--ignored=matching", "--untracked-files=all"]

/**
 * What deleting these victims takes from the project that git has no hold on: ignored files, whole repositories within
 * it, and anything at all where there is no repository.
 */
export const irreplaceableAmong = Effect.fnUntraced(function* (paths: ReadonlyArray<string>, places: Places) {
  const { project } = places
  const victims = paths.flatMap((path) => (isInside(path, project) ? [project] : isInside(project, path) ? [path] : []))
  const names = (yield* Effect.filter(new Set(victims), exists)).map((path) => relative(project, path) || ".")
  if (names.length === 0) return []
  const status = yield* askGit(project, [...STATUS, "--", ...names], places)
  return status?.split("\0").flatMap((entry) => (/^(!! |\?\? .*\/$)/s.test(entry) ? [entry.slice(3)] : [])) ?? names
})
