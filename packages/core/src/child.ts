import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { PassThrough, type Readable } from "node:stream"
import { setImmediate } from "node:timers/promises"
import { stripVTControlCharacters } from "node:util"
import { Deferred, Effect, Exit, Option, type Scope, Stream } from "effect"
import type { Variables } from "./environment.ts"
import { EngineError, engineError, failure } from "./failure.ts"
import { splitLines } from "./jsonl.ts"
import { followGroup, MARK, reap } from "./orphans.ts"

export interface Launch {
  readonly command: string
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  /** Laid over the host's environment; `undefined` removes a variable. */
  readonly env?: Variables
  /** What makes this program end its own tools. SIGTERM by default. */
  readonly stop?: "close-input" | "SIGTERM"
}

export interface ProcessExit {
  readonly code: number | null
  readonly signal: string | null
  /** The end of what the process wrote to stderr. */
  readonly stderr: string
}

export interface Child {
  /** Its stdout, for one reader. It ends when the process does. */
  readonly lines: Stream.Stream<string>
  /** Writes one JSON line. A dead process shows as the end of `lines`, not here. */
  readonly send: (message: unknown) => Effect.Effect<void>
  readonly closeInput: Effect.Effect<void>
  readonly running: Effect.Effect<boolean>
  readonly exit: Effect.Effect<ProcessExit>
}

/** For an owner that keeps track of what its children leave running. */
export interface Supervisor {
  readonly onSpawn: () => void
  /** Given the mark of a child that has exited. It takes the place of reaping. */
  readonly afterExit: (mark: string) => Effect.Effect<void>
}

export interface Ownership {
  readonly owner: string
  readonly reapOrphans: boolean
  readonly supervisor?: Supervisor | undefined
}

const STDERR_KEPT = 4000
const STOP_GRACE = "2 seconds"

/** An exit that nobody asked for, in the program's own words where it left any. */
export const unexpectedExit = (name: string, { code, signal, stderr }: ProcessExit): EngineError => {
  if (signal) return engineError(`${name} was ended by ${signal}. Send a message to go on.`)
  const words = stderr.trim().split("\n").slice(-12).join("\n")
  return new EngineError(
    failure(
      `${name} exited with code ${code}${words ? `:\n${words}\n\n` : " and gave no reason. "}If that happens again, try it in a terminal.`,
    ),
  )
}

const start = ({ command, args, cwd, env }: Launch, mark: string) =>
  Effect.tryPromise({
    try: async () => {
      // Its own process group keeps a Ctrl-C in our terminal from cutting a run short.
      const child = spawn(command, args, { cwd, env: { ...env, [MARK]: mark }, detached: true })
      followGroup(child, mark)
      await once(child, "spawn")
      return child
    },
    catch: (error) =>
      engineError(`${command} could not be started in ${cwd} (${error}). Check that the directory exists.`),
  })

const SLICE_BYTES = 16 * 1024

/** The event loop gets a turn after each slice, or a torrent from one engine would keep every chat waiting. */
async function* slicesOf(output: AsyncIterable<Buffer>) {
  for await (const bytes of output)
    for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
      yield bytes.subarray(at, at + SLICE_BYTES)
      await setImmediate()
    }
}

/** Not `Stream.fromAsyncIterable`, whose end would wait for the process to write again. */
const inSlices = (output: Readable) => {
  const slices = slicesOf(output)
  return Stream.repeatEffectOption(
    Effect.flatMap(
      Effect.promise(() => slices.next()),
      (next) => (next.done ? Effect.fail(Option.none()) : Effect.succeed(next.value)),
    ),
  )
}

const watch = (child: ChildProcessWithoutNullStreams) =>
  Effect.gen(function* () {
    const exited = yield* Effect.makeLatch()
    const closed = yield* Deferred.make<ProcessExit>()
    let stderr = ""
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_KEPT)
    })
    child.stdin.on("error", () => {})
    child.once("exit", () => exited.unsafeOpen())
    child.once("close", (code, signal) =>
      Deferred.unsafeDone(closed, Exit.succeed({ code, signal, stderr: stripVTControlCharacters(stderr) })),
    )
    return { exited: exited.await, closed: Deferred.await(closed) }
  })

/**
 * Starts a process that ends with the scope: by `launch.stop` first, then SIGTERM, then SIGKILL.
 * Engines put their tools in other process groups, so those are found by a mark in their environment.
 */
export const spawnChild = (
  launch: Launch,
  { owner, reapOrphans, supervisor }: Ownership,
): Effect.Effect<Child, EngineError, Scope.Scope> =>
  Effect.gen(function* () {
    const mark = `${owner}/${randomUUID()}`
    const child = yield* start(launch, mark)
    const { exited, closed } = yield* watch(child)
    supervisor?.onSpawn()
    const running = Effect.sync(() => child.exitCode === null && child.signalCode === null)
    const closeInput = Effect.sync(() => void child.stdin.end())
    const signal = (name: NodeJS.Signals) => Effect.sync(() => void child.kill(name))
    const within = (wait: Effect.Effect<unknown>) =>
      Effect.ignore(Effect.timeout(Effect.interruptible(wait), STOP_GRACE))

    const cleanup = yield* exited.pipe(
      Effect.zipRight(supervisor?.afterExit(mark) ?? (reapOrphans ? reap(mark) : Effect.void)),
      // Something that it left running may still hold the pipes open.
      Effect.zipRight(within(closed)),
      Effect.map(() => [child.stdout, child.stderr].map((pipe) => pipe.destroy())),
      Effect.forkDaemon,
    )
    const steps = [...(launch.stop === "close-input" ? [closeInput] : []), signal("SIGTERM"), signal("SIGKILL")]
    yield* Effect.addFinalizer(() =>
      Effect.forEach(steps, (step) => Effect.whenEffect(Effect.zipRight(step, within(exited)), running)).pipe(
        Effect.zipRight(Effect.sync(() => child.stdout.destroy())),
        Effect.zipRight(cleanup.await),
      ),
    )
    // Piped at once, because Node discards the output of a process that exits before anything listens.
    const stdout = child.stdout.pipe(new PassThrough())
    child.stdout.once("close", () => stdout.end())
    return {
      lines: splitLines(inSlices(stdout), launch.command),
      send: (message: unknown) => Effect.sync(() => void child.stdin.write(`${JSON.stringify(message)}\n`)),
      closeInput,
      running,
      exit: closed,
    }
  }).pipe(Effect.uninterruptible)
