import { execFile, spawn } from "node:child_process"
import { createHash } from "node:crypto"
import { once } from "node:events"
import { constants } from "node:fs"
import { type FileHandle, mkdir, open, readFile } from "node:fs/promises"
import { dirname } from "node:path"
import { promisify } from "node:util"
import { besideConfig, codeOf } from "@untether/config"
import { Data, Effect, Option, Schema, type Scope } from "effect"

export class AlreadyRunning extends Data.TaggedError("AlreadyRunning")<{
  readonly path: string
  readonly pid: number | undefined
}> {
  override get message() {
    const holder = this.pid === undefined ? "" : ` (pid ${this.pid})`
    return `Another bridge${holder} is already running with this config, and holds ${this.path}. Stop it first.`
  }
}

/** The form that Python untether and takopi read and write too. */
const Holder = Schema.parseJson(
  Schema.Struct({ pid: Schema.Int, token_fingerprint: Schema.optional(Schema.NullOr(Schema.String)) }),
)

const READ_WRITE = constants.O_RDWR | constants.O_CREAT
/** From macOS's fcntl.h: takes `flock` as the file is opened. Node does not name it. */
const O_EXLOCK = 0x20

// Node has no `flock`. Both ways below take the real one, which is what Python untether holds, with no native addon.
// Node opens files close-on-exec, so no engine inherits it. They give nothing when the lock is another's.

const lockOnMac = (path: string) =>
  open(path, READ_WRITE | O_EXLOCK | constants.O_NONBLOCK, 0o600).catch((error: unknown) =>
    codeOf(error) === "EAGAIN" ? undefined : Promise.reject(error),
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

const commandOf = (pid: number) =>
  process.platform === "linux"
    ? readFile(`/proc/${pid}/cmdline`, "utf8")
    : promisify(execFile)("/bin/ps", ["-ww", "-o", "command=", "-p", String(pid)]).then(({ stdout }) => stdout)

/** takopi holds no kernel lock, only a pid, which may since have gone to some other program. */
const isPythonBridge = (pid: number) =>
  Effect.tryPromise(() => commandOf(pid)).pipe(
    Effect.map((command) => /python.*(takopi|untether)|(takopi|untether).*python/is.test(command)),
    Effect.orElseSucceed(() => false),
  )

/** Keeps any other bridge off this config until the scope closes or the process dies. The file is never deleted. */
export const holdLock = (
  configPath: string,
  token: string | undefined,
): Effect.Effect<void, AlreadyRunning, Scope.Scope> =>
  Effect.gen(function* () {
    const path = besideConfig(configPath, ".lock")
    const token_fingerprint = token ? createHash("sha256").update(token).digest("hex").slice(0, 10) : null

    const file = yield* Effect.acquireRelease(acquire(path), (held) => Effect.promise(async () => held?.close()))
    const written = yield* Effect.promise(() => readFile(path, "utf8"))
    const holder = Option.getOrUndefined(Schema.decodeOption(Holder)(written))
    if (!file || (holder?.token_fingerprint === token_fingerprint && (yield* isPythonBridge(holder.pid))))
      return yield* new AlreadyRunning({ path, pid: holder?.pid })

    // Emptied on the way out, so that takopi does not take our pid, once reused, for a holder.
    const empty = Effect.ignore(Effect.tryPromise(() => file.truncate()))
    yield* Effect.acquireRelease(empty, () => empty)
    yield* Effect.promise(() => file.write(Schema.encodeSync(Holder)({ pid: process.pid, token_fingerprint }), 0))
  })
