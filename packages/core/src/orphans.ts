import type { ChildProcess } from "node:child_process"
import { Effect, Schedule } from "effect"
import { coalesce } from "./coalesce.ts"
import { mapProcesses, readProc } from "./proc.ts"
import { type Marks, makePsMarks } from "./ps-marks.ts"

/** The variable that marks an engine's process. Whatever that process starts inherits it. */
export const MARK = "UNTETHER_PROCESS"

/** Sessions often close together, and each then looks for what it left. */
const allFromProc = coalesce(
  Effect.tryPromise(() =>
    mapProcesses(async (pid): Promise<Marks[number] | undefined> => {
      const environment = await readProc(`/proc/${pid}/environ`, "latin1")
      const at = `\0${environment}`.indexOf(`\0${MARK}=`)
      return at < 0 ? undefined : [pid, environment.slice(at + MARK.length + 1).split("\0", 1)[0] ?? ""]
    }),
  ),
)

const ps = process.platform === "linux" ? undefined : makePsMarks(MARK)

/** Tells of a marked process that leads its own group, as it starts and as it exits. Its mark may not be readable. */
export const followGroup = (child: ChildProcess, mark: string): void => {
  const note = () => child.pid !== undefined && ps?.noteGroup(child.pid, mark)
  note()
  child.once("exit", note)
}

/** The live processes whose mark starts with `prefix`: an owner's, or one engine process's. */
export const marksOf = (prefix: string): Effect.Effect<Marks> =>
  (ps ? Effect.tryPromise(() => ps.find(prefix)) : allFromProc).pipe(
    Effect.map((marks) => marks.filter(([pid, mark]) => pid !== process.pid && mark.startsWith(prefix))),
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
