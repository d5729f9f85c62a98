import { type Config, Configuration, expandPath, type Project } from "@untether/config"
import type { Checkout } from "@untether/machine"
import { Effect, Option } from "effect"
import { type Access, Machines } from "../machines/machines.ts"
import { problem } from "../problem.ts"
import { Setup } from "../setup.ts"
import type { Context } from "./footer-lines.ts"
import type { Job } from "./job.ts"

/** A directory means nothing without its machine, so the two go together. */
export interface Folder {
  /** Absent for the bridge's own. */
  readonly machine: string | undefined
  readonly directory: string
}

export interface FolderOptions extends Pick<Checkout, "existingOnly"> {
  /** Wait for a machine that is away. Never in a chat's lane. */
  readonly patient?: boolean
  /** For a turn, whose worker checks the folder itself. Only another machine's also checks a worktree. */
  readonly recall?: boolean
}

export const machineOfContext = (config: Config, { project, folder }: Context): string | undefined =>
  (folder ?? config.projects[project ?? ""])?.machine

/** A project's folders, as absolute paths on the machine whose home this is. */
export const checkoutOf = ({ path, worktrees_dir, worktree_base: base }: Project, home: string) => ({
  path: expandPath(path, home, { HOME: home }),
  worktreesDir: expandPath(worktrees_dir, home, { HOME: home }),
  base,
})

const asProblem = Effect.mapError(({ message }: { readonly message: string }) => problem(message))

/** Finds the folder of a project and branch, on the project's machine. */
export const makeFolders = Effect.gen(function* () {
  const configuration = yield* Configuration
  const machines = yield* Machines
  const setup = yield* Setup
  /** The folders that machines have given, since asking again costs a round trip. */
  const cached = new Map<string, string>()

  /** A project with its machine, and its folders there. */
  const projectOf = Effect.fnUntraced(function* (alias: string, patient = false) {
    const project = (yield* configuration.current).projects[alias]
    if (!project) return yield* problem(`There is no project \`${alias}\` in the config.`)
    const handle = machines.on(project)
    const { workspace, home }: Access = patient ? handle.patient : handle
    return { machine: handle.machine, workspace, checkout: checkoutOf(project, yield* asProblem(home)) }
  })

  /** Makes the branch's worktree if it is not there yet. */
  const folderOf = Effect.fnUntraced(function* (
    { project: alias, branch, folder }: Context,
    { existingOnly, patient, recall }: FolderOptions = {},
  ) {
    if (folder) return { machine: folder.machine, directory: folder.directory } satisfies Folder
    if (alias === undefined) return { machine: undefined, directory: setup.directory } satisfies Folder as Folder
    const { machine, workspace, checkout } = yield* projectOf(alias, patient)
    const key = JSON.stringify([machine, checkout, branch])
    const isMain = branch === undefined
    const mayRecall = machine === undefined ? isMain && recall : isMain || recall
    const known = mayRecall ? cached.get(key) : undefined
    const directory = known ?? (yield* asProblem(workspace.directoryFor({ ...checkout, branch, existingOnly })))
    cached.set(key, directory)
    return { machine, directory } satisfies Folder
  })

  /** Fails if the project is no longer on the machine that something was stored for. */
  const requireUnmoved = Effect.fnUntraced(function* (stored: Context & Pick<Job, "machine">) {
    const project = (yield* configuration.current).projects[stored.project ?? ""]
    if (project && machines.on(project) !== machines.on(stored))
      return yield* problem(
        `\`${project.alias}\` has moved from the machine \`${machines.on(stored).name}\` to \`${machines.on(project).name}\` since then. Send it again to use it there.`,
      )
  })

  /** What another machine is to check a job's folder against. */
  const worktreeOf = Effect.fnUntraced(function* ({ machine, project = "", branch, folder }: Job) {
    if (branch === undefined || folder) return undefined
    const found = Option.getOrUndefined(yield* Effect.option(projectOf(project, true)))
    return found && found.machine === machine ? ({ ...found.checkout, branch } satisfies Checkout) : undefined
  })

  /** A job may wait for hours, in which its worktree can be removed. This makes it again. */
  const ensureDirectory = Effect.fnUntraced(function* (job: Job) {
    if (job.branch === undefined || (job.machine !== undefined && (yield* worktreeOf(job)))) return
    const exists = Effect.orElseSucceed(machines.on(job).patient.workspace.isDirectory(job.directory), () => false)
    if (yield* exists) return
    yield* requireUnmoved(job)
    yield* folderOf(job, { patient: true })
    if (!(yield* exists))
      return yield* problem(`\`${job.directory}\` has gone since this was sent. Send it again to run it on the branch.`)
  })

  return { projectOf, folderOf, requireUnmoved, worktreeOf, ensureDirectory }
})
