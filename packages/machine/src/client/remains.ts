// What a bridge does about a worker on its own machine that has died, or no longer answers.
import { readFile, rm } from "node:fs/promises"
import { lockFile, reap } from "@untether/core"
import { Effect } from "effect"
import type { WorkerFolder } from "../wire/folder.ts"

/** If the worker has ended, ends the processes that it left and removes its files. Says whether it has. */
export const clearIfDead = Effect.fnUntraced(function* (folder: WorkerFolder, instance: string) {
  const lock = yield* lockFile(folder.lockOf(instance))
  if (!lock) return false
  // One that ends in good order empties its lock. What it left running, it was told to leave.
  const { size } = yield* Effect.promise(() => lock.stat())
  if (size > 0) {
    yield* Effect.logWarning(`The worker died, so its runs are interrupted. Its log is ${folder.log}.`)
    yield* reap(folder.markOf(instance))
  }
  for (const file of [folder.socketOf(instance), folder.lockOf(instance)])
    yield* Effect.promise(() => rm(file, { force: true }))
  return true
}, Effect.scoped)

/**
 * Kills the process that holds a lock, and gives its pid. The pid in the file is trusted only while the lock is held,
 * which shows that it has not gone to another process.
 */
export const killHolder = Effect.fnUntraced(function* (lock: string) {
  if (yield* lockFile(lock)) return undefined
  const pid = Number(yield* Effect.promise(() => readFile(lock, "utf8").catch(() => "")))
  if (!(pid > 0) || pid === process.pid) return undefined
  yield* Effect.ignore(Effect.try(() => process.kill(pid, "SIGKILL")))
  return pid
}, Effect.scoped)

export const kill = (folder: WorkerFolder, instance: string) =>
  Effect.flatMap(killHolder(folder.lockOf(instance)), (pid) =>
    pid ? Effect.logWarning(`The worker (pid ${pid}) did not answer, so it was killed.`) : Effect.void,
  )
