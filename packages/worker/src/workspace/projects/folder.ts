import { dirname, join } from "node:path"
import { mayBeInside, realLocation, statIfThere } from "@untether/core"
import { workspaceError } from "@untether/machine"
import { Effect } from "effect"
import { ask, gitIn } from "../git.ts"
import { isLinkedWorktree, prefixOf, topLevel } from "../repository.ts"
import { describeRepository, isDirectory } from "../worktrees.ts"

/** Refuses a folder that holds one of the private paths or lies in one, wherever the links of either lead. */
export const requireNotPrivate = Effect.fnUntraced(function* (path: string, privatePaths: ReadonlyArray<string>) {
  const real = yield* realLocation(path)
  const closed = [...privatePaths, ...(yield* Effect.forEach(privatePaths, realLocation))]
  const how = closed.some((each) => mayBeInside(each, real))
    ? "is among"
    : closed.some((each) => mayBeInside(real, each)) && "holds"
  if (how)
    return yield* workspaceError(
      "refused",
      `\`${path}\` ${how} untether's private files, such as its config and token. Choose a folder apart from them.`,
    )
})

/** A project is a repository's main checkout, or a folder in one. */
export const checkProjectFolder = Effect.fnUntraced(function* (path: string, privatePaths: ReadonlyArray<string>) {
  if (!(yield* isDirectory(path)))
    return yield* (yield* statIfThere(path))
      ? workspaceError("refused", `\`${path}\` is a file. Give a folder, such as \`${dirname(path)}\`.`)
      : workspaceError("missing", `There is no folder \`${path}\`. Check the path, with its capitals.`)
  yield* requireNotPrivate(path, privatePaths)

  const git = gitIn(path)
  if ((yield* ask(git, "rev-parse", "--is-inside-work-tree")) !== "true")
    return yield* workspaceError("refused", `\`${path}\` holds only git's own files. Give a checkout, or clone it.`)
  const top = yield* topLevel(git)
  const main = isLinkedWorktree(top) ? (yield* describeRepository(path)).path : top
  if (main === top) return path
  const instead = join(main, yield* prefixOf(git))
  return yield* workspaceError(
    "refused",
    `\`${path}\` is in a worktree. Add its main checkout, \`${instead}\`, and choose a branch with \`@branch\`.`,
  )
})
