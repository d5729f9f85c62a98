import { readFileSync } from "node:fs"
import { join, relative } from "node:path"
import { isInside, realLocation } from "@untether/core"
import type { Reach } from "@untether/machine"
import { Effect, Either } from "effect"
import { foldersAbove, native } from "./names.ts"

/** Whether `git worktree add` made this folder. A submodule's `.git` is a file too, but points elsewhere. */
export const isLinkedWorktree = (folder: string): boolean =>
  Either.try(() => readFileSync(native(join(folder, ".git")), "utf8")).pipe(
    Either.match({ onLeft: () => false, onRight: (text) => /^gitdir: .*\/worktrees\/[^/]+$/.test(text.trim()) }),
  )

/** The paths that the other runs could change: those below their directories, but not in a worktree nested there. */
export const withinReach = Effect.fnUntraced(function* ({ directory, paths, others }: Reach) {
  const own = yield* realLocation(directory)
  const covers = (yield* Effect.forEach(new Set(others), realLocation)).map((other) => {
    const [outer, inner] = isInside(other, own) ? [other, own] : [own, other]
    if (!isInside(outer, inner)) return () => false
    const way = relative(outer, inner)
    if (way && [...foldersAbove(way), way].some((folder) => isLinkedWorktree(join(outer, folder)))) return () => false
    return (path: string) => outer === other || path.startsWith(`${way}/`)
  })
  return paths.filter((path) => covers.some((covered) => covered(path)))
})
