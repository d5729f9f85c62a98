import { relative } from "node:path"
import type { Context, PastRun } from "@untether/bridge/api"
import type { Config } from "@untether/config"
import { isInside } from "@untether/core"
import { LOCAL_MACHINE } from "@untether/machine"

/**
 * The project and branch of a past run as the config now has them, or nothing if no project leads there. They are
 * worked out from its directory where it has none of its own, or its project was renamed. A run with no project
 * happens in `startFolder`.
 */
export const contextOf = (
  { projects }: Pick<Config, "projects">,
  startFolder: string,
  {
    machine = LOCAL_MACHINE,
    project,
    branch,
    directory,
  }: Pick<PastRun, "machine" | "project" | "branch" | "directory">,
): Context | undefined => {
  const all = Object.entries(projects).filter(([, each]) => (each.machine ?? LOCAL_MACHINE) === machine)
  if (all.some(([alias]) => alias === project)) return { project, branch }
  const own = all.find(([, { path }]) => path === directory)
  if (own) return { project: own[0], branch }
  if (machine === LOCAL_MACHINE && directory === startFolder) return {}

  const [nearest, next] = all
    .map(([alias, { worktrees_dir: home }]) => ({ alias, home }))
    .filter(({ home }) => home !== directory && isInside(home, directory))
    .sort((a, b) => b.home.length - a.home.length)
  // In a folder that projects share, a worktree could be of either.
  if (!nearest || nearest.home === next?.home) return undefined
  return { project: nearest.alias, branch: branch ?? relative(nearest.home, directory) }
}
