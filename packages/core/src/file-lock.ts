import { spawn } from "node:child_process"
import { once } from "node:events"
import { constants } from "node:fs"
import { type FileHandle, mkdir, open } from "node:fs/promises"
import { dirname } from "node:path"
import { Effect, type Scope } from "effect"

const READ_WRITE = constants.O_RDWR | constants.O_CREAT
/** From macOS's fcntl.h: takes `flock` as the file is opened. Node does not name it. */
const O_EXLOCK = 0x20

// Node has no `flock`. Both ways below take the real one, which is what Python untether holds, with no native addon.
// Node opens files close-on-exec, so no engine inherits it. They give nothing when the lock is another's.

const lockOnMac = (path: string) =>
  open(path, READ_WRITE | O_EXLOCK | constants.O_NONBLOCK, 0o600).catch((error: NodeJS.ErrnoException) =>
    error.code === "EAGAIN" ? undefined : Promise.reject(error),
  )

/** The lock belongs to the open file, which `flock` shares with us, so it stays ours when that program exits. */
const lockOnLinux = async (path: string) => {
  const file = await open(path, READ_WRITE, 0o600)
  let status: unknown
  try {
    const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` }
    ;[status] = await once(
      spawn("flock", ["-xn", "3"], { env, stdio: ["ignore", "ignore", "ignore", file.fd] }),
      "exit",
    )
  } finally {
    if (status !== 0) await file.close()
  }
  if (status !== 0 && status !== 1) throw new Error(`flock exited with ${status}`)
  return status === 0 ? file : undefined
}

const acquire = (path: string): Effect.Effect<FileHandle | undefined> =>
  Effect.tryPromise(async () => {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 })
    return process.platform === "linux" ? lockOnLinux(path) : lockOnMac(path)
  }).pipe(
    Effect.orDieWith(
      ({ cause }) => new Error(`${path} cannot be locked (${cause}). Check that its folder is writable.`),
    ),
  )

/** Locks a file until the scope closes or the process dies. Gives nothing if the lock is another's. */
export const lockFile = (path: string): Effect.Effect<FileHandle | undefined, never, Scope.Scope> =>
  Effect.acquireRelease(acquire(path), (held) => Effect.promise(async () => held?.close()))
