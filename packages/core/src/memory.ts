import { execFile } from "node:child_process"
import { freemem, totalmem } from "node:os"
import { promisify } from "node:util"
import { Effect } from "effect"

const MB = 2 ** 20

/** macOS counts its caches as used, so there the kernel's own percentage is the true figure. */
const availableOnMac = Effect.tryPromise(() =>
  promisify(execFile)("/usr/sbin/sysctl", ["-n", "kern.memorystatus_level"]),
).pipe(
  Effect.map(({ stdout }) => (totalmem() * Number(stdout)) / 100),
  Effect.orElseSucceed(totalmem),
)

/** In bytes. */
export const availableMemory = process.platform === "darwin" ? availableOnMac : Effect.sync(freemem)

/** `freemem` never overstates and costs nothing, so it settles the usual case. */
export const memoryIsBelow = (megabytes: number): Effect.Effect<boolean> =>
  Effect.suspend(() =>
    freemem() >= megabytes * MB
      ? Effect.succeed(false)
      : Effect.map(availableMemory, (bytes) => bytes < megabytes * MB),
  )
