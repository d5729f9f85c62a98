import { join, relative } from "node:path"
import { isInside, realLocation } from "@untether/core"
import type { Reach } from "@untether/machine"
import { Effect } from "effect"
import { leadingFolders } from "./names.ts"
import { isLinkedWorktree } from "./repository.ts"

/** The paths that the other runs could change: those below their directories, but not in a worktree nested there. */
export const withinReach = Effect.fnUntraced(function* ({ directory, paths, others }: Reach) {
  const own = yield* realLocation(directory)
  const covers = (yield* Effect.forEach(new Set(others), realLocation)).map((other) => {
    const [outer, inner] = isInside(other, own) ? [other, own] : [own, other]
    if (!isInside(outer, inner)) return () => false
    const way = relative(outer, inner)
    if (way && [...leadingFolders(way), way].some((folder) => isLinkedWorktree(join(outer, folder)))) return () => false
    return (path: string) => outer === other || path.startsWith(`${way}/`)
  })
  return paths.filter((path) => covers.some((covered) => covered(path)))
})
