import type { GitOutcome, GitPlan, WorkspaceError } from "@untether/machine"
import type { Effect } from "effect"
import type { PrivateState } from "../snapshots/private.ts"
import { statsOf } from "../snapshots/survey.ts"
import { type Checkout, refuse } from "./checkout.ts"
import type { Programs } from "./programs.ts"

export interface StepContext {
  readonly checkout: Checkout
  readonly programs: Programs
  readonly privateState: PrivateState
  /** The directories of runs. */
  readonly busy: ReadonlyArray<string>
}

/** A step that has been checked, and is ready to be shown or taken. */
export interface Prepared {
  readonly plan: GitPlan
  /** What the plan rests on but does not show, such as commits and files' times. */
  readonly restsOn: unknown
  readonly run: (message: string) => Effect.Effect<GitOutcome, WorkspaceError>
}

/** Changes when one of these files is written. A folder counts by its name alone. */
export const stampsOf = (directory: string, paths: ReadonlyArray<string>) =>
  paths.map((path) => {
    const stats = statsOf(directory, path)
    return stats && !stats.isDirectory() ? [stats.size, stats.mtimeMs, stats.mode] : []
  })

export const runIsWorking = (folder: string) =>
  refuse(`A run is working in \`${folder}\` now. Wait for it or \`/cancel\` it, then try again.`)
