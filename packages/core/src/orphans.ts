import { execFile } from "node:child_process"
import { readdir, readFile } from "node:fs/promises"
import { promisify } from "node:util"
import { Effect, Schedule } from "effect"

/** The variable that marks an engine's process. Whatever that process starts inherits it. */
export const MARK = "UNTETHER_PROCESS"

type Marks = Array<readonly [pid: number, mark: string]>

const fromProc = async (prefix: string) => {
  const pids = (await readdir("/proc")).map(Number).filter(Number.isInteger)
  const found: Marks = []
  // One at a time: a busy machine has more processes than we have descriptors.
  for (const pid of pids) {
    const environment = await readFile(`/proc/${pid}/environ`, "latin1").catch(() => "")
    const at = `\0${environment}`.indexOf(`\0${MARK}=${prefix}`)
    if (at >= 0) found.push([pid, environment.slice(at + MARK.length + 1).split("\0", 1)[0] ?? ""])
  }
  return found
}

/** Picks marked processes out of `ps -E`, which prints each one's environment after its command. */
export const markedInListing = (withEnvironment: string, without: string, prefix: string): Marks => {
  const naming = (listing: string): Marks =>
    listing.split("\n").flatMap((row) => {
      const at = row.indexOf(` ${MARK}=${prefix}`)
      return at < 0 ? [] : [[Number.parseInt(row, 10), row.slice(at + MARK.length + 2).split(" ", 1)[0] ?? ""]]
    })
  const onlyMentioning = new Map(naming(without))
  return naming(withEnvironment).filter(([pid]) => !onlyMentioning.has(pid))
}

const fromPs = async (prefix: string) => {
  const list = (flags: string) => promisify(execFile)("/bin/ps", [flags, "-o", "pid=,command="], { maxBuffer: 2 ** 28 })
  const [withEnvironment, without] = await Promise.all([list("-xwwE"), list("-xww")])
  return markedInListing(withEnvironment.stdout, without.stdout, prefix)
}

/** The live processes whose mark starts with `prefix`: an owner's, or one engine process's. */
export const marksOf = (prefix: string): Effect.Effect<Marks> =>
  Effect.tryPromise(() => (process.platform === "linux" ? fromProc : fromPs)(prefix)).pipe(
    Effect.map((marks) => marks.filter(([pid]) => pid !== process.pid)),
    Effect.catchAll((error) => Effect.as(Effect.logWarning("Could not list processes", error.cause), [])),
  )

export const markedProcesses = (prefix: string): Effect.Effect<ReadonlyArray<number>> =>
  Effect.map(marksOf(prefix), (marks) => marks.map(([pid]) => pid))

/** Sends SIGTERM, and SIGKILL to what is left after a while. `find` is asked afresh before each signal. */
export const endProcesses = (find: Effect.Effect<ReadonlyArray<number>>): Effect.Effect<void> => {
  const signal = (name: NodeJS.Signals) =>
    Effect.tap(find, (pids) => Effect.forEach(pids, (pid) => Effect.ignore(Effect.try(() => process.kill(pid, name)))))
  const untilGone = (look: typeof find) =>
    Effect.repeat(look, {
      until: (pids) => pids.length === 0,
      schedule: Schedule.upTo(Schedule.spaced("50 millis"), "2 seconds"),
    })
  return Effect.gen(function* () {
    if ((yield* signal("SIGTERM")).length === 0) return
    yield* untilGone(find)
    yield* untilGone(signal("SIGKILL"))
  })
}

/** Ends every process that carries the mark, or those of them that `choose` picks, and no other. */
export const reap = (
  prefix: string,
  choose: (pids: ReadonlyArray<number>) => Effect.Effect<ReadonlyArray<number>> = Effect.succeed,
): Effect.Effect<void> => endProcesses(Effect.flatMap(markedProcesses(prefix), choose))
