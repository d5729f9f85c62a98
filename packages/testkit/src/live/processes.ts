import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { Effect } from "effect"

export interface Process {
  readonly pid: number
  readonly parent: number
  readonly rssMb: number
  readonly command: string
}

/** The live processes, without those that have ended and only wait to be collected. */
export const listProcesses: Effect.Effect<ReadonlyArray<Process>> = Effect.promise(async () => {
  const { stdout } = await promisify(execFile)("ps", ["-Awwo", "pid=,ppid=,rss=,stat=,args="], { maxBuffer: 2 ** 26 })
  return Array.from(
    stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm),
    ([, pid, parent, kb, command = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      rssMb: Number(kb) / 1024,
      command,
    }),
  )
})

const descendants = (all: ReadonlyArray<Process>, root: number): ReadonlyArray<Process> =>
  all.filter(({ parent }) => parent === root).flatMap((child) => [child, ...descendants(all, child.pid)])

/** A process, then all that it started. */
export const familyOf = (root: number | undefined): Effect.Effect<ReadonlyArray<Process>> =>
  Effect.map(listProcesses, (all) =>
    all.filter(({ pid }) => pid === root).flatMap((head) => [head, ...descendants(all, head.pid)]),
  )

/** Kills those that still live. The command must match too, in case an id has been used again. */
export const killAll = (known: ReadonlyArray<Process>): Effect.Effect<void> =>
  Effect.flatMap(listProcesses, (all) =>
    Effect.forEach(
      known.filter(({ pid, command }) => all.some((each) => each.pid === pid && each.command === command)),
      ({ pid }) => Effect.ignore(Effect.try(() => process.kill(pid, "SIGKILL"))),
      { discard: true },
    ),
  )
