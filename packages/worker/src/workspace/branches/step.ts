import type { GitOutcome, GitPlan, WorkspaceError } from "@untether/machine"
import { Effect } from "effect"
import type { Programs, Ran } from "../programs.ts"
import type { PrivateState } from "../snapshots/private.ts"
import { statsOf } from "../stats.ts"
import { type Checkout, refuse } from "./checkout.ts"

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

/** Runs git, and then what puts the repository in order after it, which is done even if the worker is ending. */
export const thenSettle = <A>(running: Effect.Effect<Ran, WorkspaceError>, settle: Effect.Effect<A, WorkspaceError>) =>
  Effect.uninterruptibleMask((restore) =>
    Effect.zip(
      Effect.onInterrupt(restore(running), () => Effect.ignoreLogged(settle)),
      settle,
    ),
  )

export const runIsWorking = (folder: string) =>
  refuse(`A run is working in \`${folder}\` now. Wait for it or \`/cancel\` it, then try again.`)
