import { execFile } from "node:child_process"
import { createHash } from "node:crypto"
import { readFile } from "node:fs/promises"
import { promisify } from "node:util"
import { besideConfig } from "@untether/config"
import { lockFile } from "@untether/core"
import { Data, Effect, Schema, type Scope } from "effect"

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

const readHolder = (path: string) =>
  Effect.tryPromise(() => readFile(path, "utf8")).pipe(
    Effect.flatMap(Schema.decode(Holder)),
    Effect.orElseSucceed(() => undefined),
  )

/** The pid in a config's lock file, if that is still a bridge. The lock is not tried, which could stop one starting. */
export const lockHolder = (configPath: string): Effect.Effect<number | undefined> =>
  Effect.gen(function* () {
    const { pid } = yield* Effect.fromNullable(yield* readHolder(besideConfig(configPath, ".lock")))
    return /untether|takopi/i.test(yield* Effect.tryPromise(() => commandOf(pid))) ? pid : undefined
  }).pipe(Effect.orElseSucceed(() => undefined))

/** Keeps any other bridge off this config until the scope closes or the process dies. The file is never deleted. */
export const holdLock = (
  configPath: string,
  token: string | undefined,
): Effect.Effect<void, AlreadyRunning, Scope.Scope> =>
  Effect.gen(function* () {
    const path = besideConfig(configPath, ".lock")
    const token_fingerprint = token ? createHash("sha256").update(token).digest("hex").slice(0, 10) : null

    const file = yield* lockFile(path)
    const holder = yield* readHolder(path)
    if (!file || (holder?.token_fingerprint === token_fingerprint && (yield* isPythonBridge(holder.pid))))
      return yield* new AlreadyRunning({ path, pid: holder?.pid })

    // Emptied on the way out, so that takopi does not take our pid, once reused, for a holder.
    const empty = Effect.ignore(Effect.tryPromise(() => file.truncate()))
    yield* Effect.acquireRelease(empty, () => empty)
    yield* Effect.promise(() => file.write(Schema.encodeSync(Holder)({ pid: process.pid, token_fingerprint }), 0))
  })
