import { clip } from "@untether/core/text"
import type { BackgroundJob, JobEndReason } from "@untether/machine"
import type { MarkedProcess } from "../processes/processes.ts"
import { mainProcess, portsOf, type Tree } from "./classify.ts"

/** A turn, or a person's own command, that may leave something running. */
export interface Starter {
  readonly id: string
  /** What the marks of its processes start with. */
  readonly mark: string
  readonly tenant: string
  readonly cwd: string
  /** Absent for a person's own command. */
  readonly engine?: string
  readonly sessionId: () => string | undefined
  readonly startedAt: number
  /** Absent while it is under way. */
  endedAt?: number
  /** The latest output, where the worker itself reads it. */
  readonly output?: () => string
}

export interface Job {
  readonly id: string
  /** The likeliest first. There are several if turns ran at once in one folder. */
  readonly starters: readonly [Starter, ...Array<Starter>]
  readonly startedAt: number
  tree: Tree<MarkedProcess>
  kept: boolean
  /** What is about to end it. If it is still running at `until`, that did not. */
  expectedEnd?: { readonly reason: JobEndReason; readonly until: number } | undefined
}

/** The process whose output is in a file, and which output that is. */
export const loggedOutput = ({ tree }: Job) =>
  [mainProcess(tree), ...tree.members]
    .flatMap((process) => (["stdout", "stderr"] as const).map((output) => ({ process, output })))
    .find(({ process, output }) => process[output].kind === "file")

export const describeJob = (job: Job, now: number): BackgroundJob => {
  const { id, tree, kept, starters, startedAt, expectedEnd } = job
  const [{ id: startedBy, tenant, engine, output }] = starters
  const { command, cwd } = mainProcess(tree)
  return {
    ...{ id, cwd, tenant, startedBy, engine, kept },
    command: clip(command.replace(/^\S*\//, ""), 500),
    ageMillis: now - startedAt,
    ports: portsOf(tree),
    isolated: tree.members.some(({ isolated }) => isolated),
    inTurn: expectedEnd?.reason === "turn-stopped" || starters.some(({ endedAt }) => endedAt === undefined),
    hasLog: output !== undefined || loggedOutput(job) !== undefined,
  }
}
