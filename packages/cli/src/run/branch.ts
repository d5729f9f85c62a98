import type { Config, Project } from "@untether/config"
import { isInside, makeLocks, realLocation } from "@untether/core"
import { describeRepository, directoryFor } from "@untether/worker"
import { Effect } from "effect"

/** The configured project that a directory belongs to, or else its repository with the default settings. */
const projectAround = Effect.fnUntraced(function* ({ projects }: Config, cwd: string) {
  const { path: repository } = yield* describeRepository(cwd)
  const here = yield* realLocation(cwd)
  const own = Object.values(projects).filter(({ machine }) => machine === undefined)
  const located = yield* Effect.forEach(own, (project) =>
    Effect.map(realLocation(project.path), (real) => ({ project, real })),
  )
  const [nearest] = located
    .filter(({ real }) => real === repository || (isInside(repository, real) && isInside(real, here)))
    .sort((a, b) => b.real.length - a.real.length)
  return nearest?.project ?? { path: repository, worktrees_dir: ".worktrees", worktree_base: undefined }
})

/** The directory that `@branch` has in a chat, made if need be. */
export const branchDirectory = Effect.fnUntraced(function* (
  config: Config,
  named: Project | undefined,
  cwd: string,
  branch: string,
) {
  const { path, worktrees_dir: worktreesDir, worktree_base: base } = named ?? (yield* projectAround(config, cwd))
  return yield* directoryFor(makeLocks(), { path, worktreesDir, base, branch: branch.replace(/^@/, "") })
})
