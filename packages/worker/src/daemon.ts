/** `@untether/worker/daemon`: a worker as a process of its own, behind a socket. */
import type { Socket } from "node:net"
import { lockFile, Waitable } from "@untether/core"
import { MachineError, type MachineMethods, type Methods } from "@untether/machine"
import { type DAEMON_CALLS, listen, PROTOCOL, serveCalls, type WorkerFolder, WorkerRpcs } from "@untether/machine/wire"
import { type Duration, Effect } from "effect"
import { archiveIn } from "./turns/archive.ts"
import { makeWorker, type WorkerOptions } from "./worker.ts"

export interface DaemonOptions extends Omit<WorkerOptions, "mark" | "archive" | "folder"> {
  readonly folder: WorkerFolder
  readonly instance: string
  readonly build: string
  /** How long it waits for a bridge when it has no work. Its idle sessions outlast a restart that takes less. */
  readonly linger?: Duration.DurationInput
}

const LINGER = "10 seconds"
/** A bridge that is listening takes its answers in this time, which spares a trip through the archive. */
const FORGOTTEN_WITHIN = "3 seconds"
/** Sessions do not say when their background work ends. */
const LOOK_EVERY = "250 millis"

/** The lock holds the pid until the worker's processes have all ended. Found free with a pid in it, it marks a crash. */
const holdLock = Effect.fnUntraced(function* (path: string) {
  const lock = yield* lockFile(path)
  if (!lock)
    return yield* new MachineError({ message: `Another worker holds ${path}. Leave it to the bridge to start one.` })
  yield* Effect.acquireRelease(
    Effect.promise(() => lock.writeFile(String(process.pid))),
    () => Effect.promise(() => lock.truncate()),
  )
})

/** Serves bridges, one at a time, until it is retired or has had neither a bridge nor work for a while. */
export const serveWorker = Effect.fnUntraced(function* (options: DaemonOptions) {
  const { folder, instance, build, linger = LINGER, ...installed } = options
  const secret = yield* folder.secret
  yield* holdLock(folder.lockOf(instance))
  const worker = yield* makeWorker({
    ...installed,
    mark: folder.markOf(instance),
    archive: archiveIn(folder),
    folder: folder.path,
  })
  yield* Effect.addFinalizer(() => worker.turns.swept)
  const state = new Waitable<{
    readonly bridge?: Socket | undefined
    readonly retire?: "when done" | "now" | undefined
  }>({})
  const update = (change: typeof state.value) => state.set({ ...state.value, ...change })

  const methods: MachineMethods = {
    ...worker.methods,
    // Whoever has the secret can approve anything.
    Configure: (config) => worker.methods.Configure({ ...config, privatePaths: [...config.privatePaths, folder.path] }),
    Health: () =>
      Effect.map(worker.methods.Health(), (health) => ({
        ...health,
        memory: { ...health.memory, resident: process.memoryUsage.rss() },
      })),
    // A retired worker lets go of what it can first, so that the session goes on in its successor.
    IsLive: (session) =>
      Effect.zipRight(
        Effect.when(worker.pool.closeQuiet, () => state.value.retire !== undefined),
        Effect.map(
          worker.methods.IsLive(session),
          (live) => live || worker.desk.has(session.engine, session.sessionId),
        ),
      ),
  }

  const daemonMethods = (socket: Socket): Methods<(typeof DAEMON_CALLS)[number]> => ({
    Hello: Effect.fnUntraced(function* () {
      if (state.value.bridge !== socket) state.value.bridge?.destroy()
      // Its build may be the installed one again. If not, this bridge retires it anew.
      update({ bridge: socket, retire: state.value.retire === "now" ? "now" : undefined })
      yield* worker.turns.readArchive
      return {
        protocol: PROTOCOL,
        instance,
        build,
        methods: [...WorkerRpcs.requests.keys()],
        turns: yield* worker.turns.held,
      }
    }),
    Retire: ({ now }) => Effect.sync(() => update({ retire: now ? "now" : (state.value.retire ?? "when done") })),
  })

  yield* listen(folder.socketOf(instance), secret, (socket) =>
    Effect.ensuring(
      serveCalls(socket, WorkerRpcs, { ...methods, ...daemonMethods(socket) }),
      Effect.sync(() => state.value.bridge === socket && update({ bridge: undefined })),
    ),
  )
  yield* Effect.logInfo(`Worker ${instance} is listening.`)

  // A retired worker lets the terminals go over to its successor, as soon as no run follows one.
  const isRetired = ({ retire }: typeof state.value) => retire !== undefined
  const handOver = Effect.zipRight(state.until(isRetired), worker.desk.untilUnfollowed)
  yield* Effect.zipRight(
    state.until((now) => now.bridge !== undefined && !isRetired(now)),
    Effect.raceFirst(worker.desk.serve, handOver),
  ).pipe(Effect.forever, Effect.interruptible, Effect.forkScoped)

  const workDone = Effect.gen(function* () {
    for (;;) {
      if (state.value.retire) yield* worker.pool.closeQuiet
      // Turns are counted last, since one may be opened while the sessions are being asked.
      const busy = worker.workspace.busy() || (yield* worker.pool.busy) || (yield* worker.jobs.busy)
      if (!busy && (yield* worker.shells.active) + (yield* worker.turns.active) === 0) return
      yield* Effect.sleep(LOOK_EVERY)
    }
  })
  /** Waits for a stretch in which the state holds for as long as `wait` takes. */
  const throughout = Effect.fnUntraced(function* (
    holds: (now: typeof state.value) => boolean,
    wait: Effect.Effect<unknown>,
  ) {
    const broken = Effect.as(
      state.until((now) => !holds(now)),
      false,
    )
    do yield* state.until(holds)
    while (!(yield* Effect.raceFirst(Effect.as(wait, true), broken)))
  })
  const abandoned = throughout(({ bridge }) => !bridge, Effect.zipRight(Effect.sleep(linger), workDone))
  const retired = throughout(
    isRetired,
    Effect.all([workDone, Effect.timeoutOption(worker.turns.allForgotten, FORGOTTEN_WITHIN), workDone]),
  )
  const why = yield* Effect.raceAll([
    Effect.as(abandoned, "it has no bridge and no work"),
    Effect.as(retired, "it was retired, and its work is done"),
    Effect.as(
      state.until(({ retire }) => retire === "now"),
      "it was told to",
    ),
  ])
  yield* Effect.logInfo(`Worker ${instance} is ending: ${why}.`)
}, Effect.scoped)

/** Loads now the packages that the workspace would load on first use. */
export const preloadWorkspace = (): Promise<unknown> => import("yazl")
