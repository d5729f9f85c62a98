import { mkdir, open, readFile, rm } from "node:fs/promises"
import { join } from "node:path"
import {
  codeOf,
  engineEnvironment,
  makeFork,
  makeLocks,
  markedProcesses,
  reap,
  statIfThere,
  type Variables,
  writeWhole,
} from "@untether/core"
import {
  type MachineConfig,
  MachineError,
  type Methods,
  type SHELL_CALLS,
  type ShellEnd,
  type ShellRequest,
  ShellState,
} from "@untether/machine"
import { Clock, Effect, Fiber, Option, Schema } from "effect"
import type { Jobs } from "../jobs/jobs.ts"
import { JOB_LOG_BYTES } from "../jobs/log.ts"
import { shellMark } from "../processes/marks.ts"
import { Log } from "./log.ts"
import { spawnShell } from "./spawn.ts"

const LATEST_BYTES = 16 * 1024
const PIECE_BYTES = 2 ** 20
/** How long output may follow the shell's exit. After that, it is a background child's. */
const LAST_OUTPUT_MS = 250

const StateJson = Schema.parseJson(ShellState)

export interface ShellsOptions {
  /** A private folder that this worker's successors are given too. */
  readonly folder: string
  readonly config: Effect.Effect<MachineConfig>
  readonly env: Variables
  readonly mark: string
  readonly jobs: Jobs
}

interface Running {
  readonly log: Log
  readonly startedAt: number
  readonly stop: Effect.Latch
  readonly ended: Fiber.Fiber<ShellState>
}

const failed = (what: string) => (error: unknown) =>
  new MachineError({ message: `${what} (${codeOf(error)}). Check the folder and the disk, then try again.` })

/** A timer of the system's, since it waits on the system's pipe. */
const closedSoon = (output: NodeJS.EventEmitter & { readonly closed: boolean }) =>
  Effect.async<boolean>((resume) => {
    if (output.closed) return resume(Effect.succeed(true))
    const timer = setTimeout(() => resume(Effect.succeed(false)), LAST_OUTPUT_MS)
    output.once("close", () => {
      clearTimeout(timer)
      resume(Effect.succeed(true))
    })
  })

/** The commands that people run themselves. Each has a log and, once it has ended, a state, in files named by its id. */
export const makeShells = Effect.fnUntraced(function* ({ folder, config, env, mark, jobs }: ShellsOptions) {
  const running = new Map<string, Running>()
  const locks = makeLocks()
  const markOf = (id: string) => `${shellMark(mark)}/${id}/`
  const fork = yield* makeFork()
  const fileOf = (id: string, ending: string) => join(folder, `${id}.${ending}`)

  const supervise = Effect.fnUntraced(function* (
    { id, cwd, tenant }: ShellRequest,
    { child, output, exited }: Awaited<ReturnType<typeof spawnShell>>,
    { log, startedAt, stop }: Omit<Running, "ended">,
  ) {
    output.on("data", (chunk: Buffer) => log.write(chunk)).on("error", () => {})
    // The group holds what has dropped its mark. Its id can only be trusted until the shell has exited.
    const group = () => (child.pid !== undefined && child.exitCode === null && !child.signalCode ? [-child.pid] : [])
    const endAll = reap(markOf(id), (pids) => Effect.sync(() => [...group(), ...pids]))
    const exit = Effect.map(
      Effect.promise(() => exited),
      ({ code, signal }): ShellEnd => (signal ? { _tag: "Signalled", signal } : { _tag: "Exited", code: code ?? 0 }),
    )
    const end = yield* Effect.raceFirst(exit, Effect.as(stop.await, { _tag: "Cancelled" } as const)).pipe(
      Effect.tap(({ _tag }) => (_tag === "Cancelled" ? endAll : Effect.void)),
      Effect.onInterrupt(() =>
        Effect.ensuring(
          endAll,
          Effect.sync(() => log.close()),
        ),
      ),
    )
    const millis = (yield* Clock.currentTimeMillis) - startedAt
    const drained = yield* closedSoon(output)
    output.unref()
    log.close()
    const latest = () => log.latest(JOB_LOG_BYTES).toString()
    const starter = {
      id,
      mark: markOf(id),
      tenant,
      cwd,
      startedAt,
      endedAt: startedAt + millis,
      sessionId: () => undefined,
    }
    const leftRunning =
      (yield* markedProcesses(starter.mark)).length > 0 &&
      (yield* jobs.adopt(drained ? starter : { ...starter, output: latest }))
    const state: ShellState = { end, millis, bytes: log.bytes, leftRunning }
    const file = fileOf(id, "json")
    yield* Effect.ignoreLogged(Effect.tryPromise(() => writeWhole(file, Schema.encodeSync(StateJson)(state))))
    running.delete(id)
    return state
  })

  const start = Effect.fnUntraced(function* (request: ShellRequest) {
    const { id, command, cwd } = request
    const path = fileOf(id, "log")
    // The log is made first, and only once, so that a repeat finds it even in another worker.
    if (yield* statIfThere(path)) return
    if (!(yield* statIfThere(cwd))?.isDirectory())
      return yield* new MachineError({ message: `The folder \`${cwd}\` does not exist, so nothing was run.` })
    const log = yield* Effect.tryPromise({
      try: () => mkdir(folder, { recursive: true, mode: 0o700 }).then(() => new Log(path)),
      catch: failed("The command was not run, as its log could not be made"),
    })
    const allowed = engineEnvironment(env, {}, (yield* config).engines[0]?.allow)
    const launch = { command, cwd, env: allowed, mark: markOf(id), pipePath: fileOf(id, "pipe") }
    const spawned = yield* Effect.tryPromise({
      try: () => spawnShell(launch),
      catch: failed("The command could not be started"),
    }).pipe(Effect.tapError(() => Effect.sync(() => log.close())))
    const begun = { log, startedAt: yield* Clock.currentTimeMillis, stop: yield* Effect.makeLatch() }
    running.set(id, { ...begun, ended: fork(supervise(request, spawned, begun)) })
  })

  const storedState = Effect.fnUntraced(function* (id: string): Effect.fn.Return<ShellState> {
    const file = fileOf(id, "json")
    const stored = Schema.decodeOption(StateJson)(yield* Effect.promise(() => readFile(file, "utf8").catch(() => "")))
    if (Option.isSome(stored)) return stored.value
    const log = yield* statIfThere(fileOf(id, "log"))
    return { end: { _tag: log ? "Interrupted" : "NeverStarted" }, bytes: log?.size ?? 0 }
  })

  const methods: Methods<(typeof SHELL_CALLS)[number]> = {
    StartShell: (request) => locks(request.id)(Effect.uninterruptible(start(request))),
    RunningShells: () => Effect.sync(() => [...running.keys()]),
    ShellState: Effect.fnUntraced(function* ({ id, waitMillis }) {
      const shell = yield* locks(id)(Effect.sync(() => running.get(id)))
      if (!shell) return yield* storedState(id)
      const ended = yield* Effect.timeoutOption(Fiber.await(shell.ended), waitMillis)
      if (Option.isSome(ended)) return ended.value._tag === "Success" ? ended.value.value : yield* storedState(id)
      const millis = (yield* Clock.currentTimeMillis) - shell.startedAt
      return { millis, bytes: shell.log.bytes, latest: shell.log.latest(LATEST_BYTES).toString() }
    }),
    ReadShellLog: Effect.fnUntraced(function* ({ id, offset }) {
      const path = fileOf(id, "log")
      const read = async () => {
        const file = await open(path)
        const piece = file.read(Buffer.allocUnsafe(PIECE_BYTES), 0, PIECE_BYTES, offset)
        const { buffer, bytesRead } = await piece.finally(() => file.close())
        return buffer.subarray(0, bytesRead)
      }
      return yield* Effect.tryPromise({ try: read, catch: failed("The command's output could not be read") })
    }),
    StopShell: ({ id }) => locks(id)(Effect.suspend(() => running.get(id)?.stop.open ?? Effect.void)),
    ForgetShell: ({ id }) =>
      Effect.asVoid(Effect.promise(() => Promise.allSettled(["json", "log"].map((ending) => rm(fileOf(id, ending)))))),
  }
  return { methods, active: Effect.sync(() => running.size) }
})
