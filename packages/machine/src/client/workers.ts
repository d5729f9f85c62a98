import { randomBytes } from "node:crypto"
import { makeFork, statIfThere, Waitable } from "@untether/core"
import { Effect, Fiber, Schedule, Stream } from "effect"
import { DRAIN_FOR, drainInWords } from "../drain.ts"
import { MachineError } from "../errors.ts"
import type { MachineConfig } from "../link.ts"
import type { WorkerFolder } from "../wire/folder.ts"
import { PROTOCOL } from "../wire/protocol.ts"
import { type Link, openLink } from "./link.ts"
import { clearIfDead, kill } from "./remains.ts"

export interface WorkersOptions {
  readonly folder: WorkerFolder
  /** Names the code and environment that a worker would now be started with. Workers of any other are retired. */
  readonly build: string
  /** Starts a worker that outlives this process. It fails if that ends, and is interrupted once that is listening. */
  readonly start: (instance: string) => Effect.Effect<never, MachineError>
}

const START_WITHIN = "60 seconds"
/** A worker that neither answers nor ends in this time is killed. */
const PATIENCE = "30 seconds"
const UPGRADED = "untether was upgraded while this bridge was running. Send /restart, then try again."

/** Keeps a link to each worker in the folder: the current one, and any retired ones that still have work. */
export const makeWorkers = Effect.fnUntraced(function* ({ folder, build, start }: WorkersOptions) {
  const fork = yield* makeFork()
  const oneStartAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
  /** A worker has no link while it is being reached, or is on its way out. */
  const workers = new Waitable(new Map<string, Link | undefined>())
  const latestConfig = () => config
  let config: MachineConfig | undefined
  let currentInstance: string | undefined
  let archiveReads = 0
  let incompatible = false
  let ending = false

  const openLinks = () => [...workers.value.values()].flatMap((link) => (link?.isOpen() ? [link] : []))
  /** No call is routed while a worker is unaccounted for: it may hold the turn, or the session. */
  const accountedFor = (also: () => boolean) => {
    const look = () => openLinks().length === workers.value.size && also() && openLinks()
    return Effect.suspend(() => {
      const links = look()
      return links ? Effect.succeed(links) : workers.until(look)
    }).pipe(Effect.tap((links) => Effect.forEach(links, (link) => link.configure(latestConfig))))
  }
  const linkToCurrent = Effect.map(
    accountedFor(() => true),
    (links) => links.find(({ greeting }) => greeting.instance === currentInstance),
  )

  /** A link, or nothing once the worker has ended and what it left has been cleared away. */
  const reach = (instance: string) =>
    Effect.gen(function* () {
      for (;;) {
        const link = yield* Effect.option(openLink(folder, instance))
        if (link._tag === "Some") return link.value
        if (yield* clearIfDead(folder, instance)) return undefined
        yield* Effect.sleep("25 millis")
      }
    }).pipe((attempts) => Effect.raceFirst(attempts, Effect.forever(Effect.delay(kill(folder, instance), PATIENCE))))

  /** Its turns cannot be followed, so they get a while to finish, and are then looked for in the archive. */
  const drain = Effect.fnUntraced(function* (link: Link) {
    incompatible ||= link.greeting.build === build
    yield* Effect.logWarning(`A worker of another version has ${drainInWords(DRAIN_FOR)} to finish its turns.`)
    yield* link.methods.Retire({ now: false })
    yield* Effect.timeoutOption(
      Effect.raceFirst(
        link.closed,
        workers.until(() => ending),
      ),
      DRAIN_FOR,
    )
    yield* link.methods.Retire({ now: true })
  })

  const hold = Effect.fnUntraced(function* (instance: string, link: Link) {
    if (link.greeting.protocol !== PROTOCOL) return yield* drain(link)
    if (link.greeting.build === build) currentInstance ??= instance
    if (instance !== currentInstance) yield* link.methods.Retire({ now: false })
    workers.set(workers.value.set(instance, link))
    yield* link.configure(latestConfig)
    yield* workers.until(() => ending)
    yield* link.methods.Retire({ now: true })
  })

  /** Links to a worker, and links again, for as long as it lives. */
  const attend = (instance: string): void => {
    const once = Effect.tap(reach(instance), (link) =>
      link
        ? Effect.raceFirst(Effect.zipRight(Effect.ignore(hold(instance, link)), Effect.never), link.closed)
        : Effect.void,
    )
    const forget = Effect.sync(() => {
      if (currentInstance === instance) currentInstance = undefined
      workers.value.delete(instance)
      readArchive()
    })
    workers.set(workers.value.set(instance, undefined))
    fork(
      Effect.repeat(Effect.scoped(once), { while: Boolean }).pipe(
        Effect.catchAllDefect(Effect.logError),
        Effect.zipRight(forget),
      ),
    )
  }

  const startOne = Effect.gen(function* () {
    if (ending) return yield* new MachineError({ message: "untether is stopping." })
    if (incompatible) return yield* new MachineError({ message: UPGRADED })
    yield* folder.secret
    const instance = randomBytes(6).toString("hex")
    const listening = Effect.repeat(statIfThere(folder.socketOf(instance)), {
      until: Boolean,
      schedule: Schedule.spaced("5 millis"),
    })
    yield* Effect.timeoutFail(Effect.raceFirst(listening, start(instance)), {
      duration: START_WITHIN,
      onTimeout: () => new MachineError({ message: `The worker did not start in ${START_WITHIN}. See ${folder.log}.` }),
    })
    attend(instance)
    const link = yield* linkToCurrent
    return (
      link ??
      (yield* new MachineError({
        message: incompatible ? UPGRADED : `The worker ended as it started. See ${folder.log}.`,
      }))
    )
  }).pipe(Effect.withSpan("worker.start", { captureStackTrace: false }))

  const orStart = (otherwise: Effect.Effect<Link, MachineError>) =>
    Effect.flatMap(linkToCurrent, (link) => (link ? Effect.succeed(link) : otherwise))
  // In a fiber of its own, so that a caller who gives up leaves no worker that nobody knows of.
  const current = orStart(Effect.suspend(() => Fiber.join(fork(oneStartAtATime(orStart(startOne))))))

  /** Only a worker serves turns, so one is started if the archive holds any. */
  const readArchive = (): void => {
    archiveReads++
    const read = Effect.gen(function* () {
      if (!ending && (yield* folder.archived).length > 0) yield* (yield* current).methods.Hello()
    })
    const done = Effect.sync(() => {
      archiveReads--
      workers.touch()
    })
    fork(Effect.ensuring(Effect.catchAllCause(read, Effect.logError), done))
  }

  const shutDown = Effect.gen(function* () {
    ending = true
    workers.touch()
    const gone = oneStartAtATime(workers.until(({ size }) => size === 0))
    const killAll = Effect.suspend(() =>
      Effect.forEach([...workers.value.keys()], (instance) => kill(folder, instance)),
    )
    yield* Effect.raceFirst(gone, Effect.forever(Effect.delay(killAll, PATIENCE)))
  }).pipe(Effect.withSpan("worker.shutDown", { captureStackTrace: false }))

  for (const instance of yield* folder.instances) attend(instance)
  readArchive()

  return {
    /** The link to the worker that takes new work, which is started if need be. */
    current,
    /** The links to all that are running. */
    all: accountedFor(() => archiveReads === 0),
    isCurrent: (link: Link) => link.greeting.instance === currentInstance,
    /** Each link that is open, and then each new one. */
    links: Stream.suspend(() => {
      const given = new WeakSet<Link>()
      const next = workers.until(() => openLinks().find((link) => !given.has(link)))
      return Stream.repeatEffect(Effect.tap(next, (link) => void given.add(link)))
    }),
    configure: (next: MachineConfig) =>
      Effect.sync(() => {
        config = next
        for (const link of openLinks()) fork(link.configure(latestConfig))
      }),
    // In a fiber of its own, since its caller may be the finalizer of one that has been interrupted.
    shutDown: Effect.suspend(() => Fiber.join(fork(shutDown))),
  }
})
export type Workers = Effect.Effect.Success<ReturnType<typeof makeWorkers>>
