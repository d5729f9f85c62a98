import { constants } from "node:fs"
import { open } from "node:fs/promises"
import { mayBeInside, realLocation } from "@untether/core"
import type { JobLog } from "@untether/machine"
import { Effect } from "effect"
import { outputPath } from "../processes/processes.ts"
import { type Job, loggedOutput } from "./job.ts"

export const JOB_LOG_BYTES = 256 * 1024

const readEnd = async (path: string) => {
  // It may have become a pipe since it was seen.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK)
  try {
    const { size } = await file.stat()
    const length = Math.min(size, JOB_LOG_BYTES)
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, size - length)
    return buffer.toString("utf8", 0, bytesRead)
  } finally {
    await file.close()
  }
}

/** The end of a job's output, if that goes anywhere that can be read. */
export const readJobLog = Effect.fnUntraced(function* (
  job: Job,
  privatePaths: ReadonlyArray<string>,
): Effect.fn.Return<JobLog | undefined> {
  const logged = loggedOutput(job)
  const [{ output }] = job.starters
  if (!logged) return output && { latest: output() }
  const path = logged.process[logged.output].name
  if ((yield* Effect.forEach(privatePaths, realLocation)).some((each) => mayBeInside(each, path))) return undefined
  const latest = yield* Effect.promise(() => readEnd(outputPath(logged.process, logged.output)).catch(() => undefined))
  return latest === undefined ? undefined : { path, latest }
})
