import { execFile } from "node:child_process"
import { readdir, readFile } from "node:fs/promises"
import { promisify } from "node:util"
import { Effect, Schedule } from "effect"

/** The variable that marks an engine's process. Whatever that process starts inherits it. */
export const MARK = "UNTETHER_PROCESS"

const fromProc = async (marker: string) => {
  const pids = (await readdir("/proc")).map(Number).filter(Number.isInteger)
  const found: Array<number> = []
  // One at a time: a busy machine has more processes than we have descriptors.
  for (const pid of pids) {
    const environment = await readFile(`/proc/${pid}/environ`, "latin1").catch(() => "")
    if (`\0${environment}`.includes(`\0${marker}`)) found.push(pid)
  }
  return found
}

/** Picks marked processes out of `ps -E`, which prints each one's environment after its command. */
export const markedInListing = (withEnvironment: string, without: string, marker: string): Array<number> => {
  const naming = (listing: string) =>
    listing.split("\n").flatMap((row) => (row.includes(` ${marker}`) ? [Number.parseInt(row, 10)] : []))
  const onlyMentioning = new Set(naming(without))
  return naming(withEnvironment).filter((pid) => !onlyMentioning.has(pid))
}

const fromPs = async (marker: string) => {
  const list = (flags: string) => promisify(execFile)("/bin/ps", [flags, "-o", "pid=,command="], { maxBuffer: 2 ** 28 })
  const [withEnvironment, without] = await Promise.all([list("-xwwE"), list("-xww")])
  return markedInListing(withEnvironment.stdout, without.stdout, marker)
}

/** The live processes whose mark starts with `prefix`: an owner's, or one engine process's. */
export const markedProcesses = (prefix: string): Effect.Effect<ReadonlyArray<number>> =>
  Effect.tryPromise(() => (process.platform === "linux" ? fromProc : fromPs)(`${MARK}=${prefix}`)).pipe(
    Effect.map((pids) => pids.filter((pid) => pid !== process.pid)),
    Effect.catchAll((error) => Effect.as(Effect.logWarning("Could not list processes", error.cause), [])),
  )

/** Ends every process that carries the mark, or those of them that `choose` picks, and no other. */
export const reap = (
  prefix: string,
  choose: (pids: ReadonlyArray<number>) => Effect.Effect<ReadonlyArray<number>> = Effect.succeed,
): Effect.Effect<void> => {
  const marked = Effect.flatMap(markedProcesses(prefix), choose)
  const signal = (name: NodeJS.Signals) =>
    Effect.tap(marked, (pids) =>
      Effect.forEach(pids, (pid) => Effect.ignore(Effect.try(() => process.kill(pid, name)))),
    )
  const untilGone = (look: typeof marked) =>
    Effect.repeat(look, {
      until: (pids) => pids.length === 0,
      schedule: Schedule.upTo(Schedule.spaced("50 millis"), "2 seconds"),
    })
  return Effect.gen(function* () {
    if ((yield* signal("SIGTERM")).length === 0) return
    yield* untilGone(marked)
    yield* untilGone(signal("SIGKILL"))
  })
}
