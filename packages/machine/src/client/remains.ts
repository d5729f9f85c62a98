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

/** The pid is trusted only while the lock is held, which shows that it has not gone to another process. */
export const kill = Effect.fnUntraced(function* (folder: WorkerFolder, instance: string) {
  if (yield* lockFile(folder.lockOf(instance))) return
  const pid = Number(yield* Effect.promise(() => readFile(folder.lockOf(instance), "utf8").catch(() => "")))
  if (!(pid > 0) || pid === process.pid) return
  yield* Effect.logWarning(`The worker (pid ${pid}) does not answer, so it is being killed.`)
  yield* Effect.ignore(Effect.try(() => process.kill(pid, "SIGKILL")))
}, Effect.scoped)
