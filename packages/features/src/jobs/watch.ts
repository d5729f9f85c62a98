import {
  addressOfTenant,
  collection,
  Database,
  Delivery,
  LIMITS,
  Lifecycle,
  type MachineHandle,
  Machines,
  NO_CHAT,
  Origin,
  type Services,
} from "@untether/bridge/api"
import { addressKey } from "@untether/chat"
import { Configuration } from "@untether/config"
import type { BackgroundJob } from "@untether/machine"
import { Array as Arr, Duration, Effect, Schema } from "effect"
import { firstFew } from "../lists.ts"
import { makePresentable } from "../output/show.ts"
import { knownJobs, nameOn } from "./records.ts"
import { endNotice, isNews, type Reason, serverNotice } from "./view.ts"

const CHECK_EVERY = "3 seconds"
const NAMED_AT_ONCE = 15

const stateOf = ({ kept, ports }: BackgroundJob) => `${kept} ${ports}`

const watchMachine = Effect.fnUntraced(function* (machine: MachineHandle) {
  const machines = yield* Machines
  const { calls } = machine
  const delivery = yield* Delivery
  const configuration = yield* Configuration
  const lifecycle = yield* Lifecycle
  const { transaction } = yield* Database
  const known = yield* knownJobs(machine)
  /** The jobs whose end has been told, in case a crash keeps the worker from hearing so. */
  const told = yield* collection(nameOn(machine, "ended-jobs"), Schema.Null, "7 days")
  /** By the run or command that may have left a job, where a reply to that job's notice goes. */
  const origins = yield* collection(nameOn(machine, "job-origins"), Origin, Duration.days(LIMITS.historyDays))
  // A turn's id is its run's, with a number after it.
  const originOf = ({ startedBy = "" }: BackgroundJob) => origins.get(NO_CHAT, startedBy.replace(/\/\d+$/, ""))
  const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const wanted = yield* Effect.makeLatch()
  const stored = Effect.map(known.list(NO_CHAT), (all) => all.map(({ value }) => value))
  const anyRunning = yield* Effect.makeLatch((yield* stored).length > 0)

  const presentable = yield* makePresentable
  /** A process's arguments hold the values of any variables that its command named. */
  const masked = (job: BackgroundJob) => Effect.map(presentable(job.command), (command) => ({ ...job, command }))

  const tellEnds = Effect.fnUntraced(function* (ends: ReadonlyArray<{ job: BackgroundJob; reason: Reason }>) {
    const untold = yield* Effect.filter(ends, ({ job }) => Effect.map(told.get(NO_CHAT, job.id), (it) => it !== null))
    const news = untold.flatMap(({ job, reason }) => (isNews(job, reason) ? { job, line: endNotice(job, reason) } : []))
    const notices = yield* Effect.forEach(news, ({ job, line }) =>
      Effect.map(originOf(job), (origin) => ({ to: addressOfTenant(job.tenant), origin, line, kept: job.kept })),
    )
    const byFolder = Arr.groupBy(notices, ({ to, origin }) => `${addressKey(to)} ${origin?.project} ${origin?.branch}`)
    for (const group of Object.values(byFolder)) {
      const { to, origin } = group[0]
      const body = firstFew(group, NAMED_AT_ONCE, ({ line }) => line)
      yield* delivery.post({ to, origin, body, silent: !group.some(({ kept }) => kept) })
    }
    for (const { job } of untold) yield* told.set(NO_CHAT, job.id, null)
  })

  const remember = Effect.fnUntraced(function* (job: BackgroundJob, before: BackgroundJob | undefined) {
    yield* known.set(NO_CHAT, job.id, job)
    if (job.ports.length > 0 && !job.kept && !before?.ports.length)
      yield* delivery.post({
        to: addressOfTenant(job.tenant),
        origin: yield* originOf(job),
        ...serverNotice(job),
        silent: true,
      })
  })

  /** Gives the jobs that are running, and tells what has changed. */
  const refresh = Effect.fnUntraced(function* (search: boolean) {
    const before = new Map((yield* stored).map((job) => [job.id, job]))
    const listing = yield* calls.Jobs({ search })
    const running = yield* Effect.forEach(listing.running, masked)
    const ended = yield* Effect.forEach(listing.ended, (end) => Effect.map(masked(end.job), (job) => ({ ...end, job })))
    const accounted = new Set([...running, ...ended.map(({ job }) => job)].map(({ id }) => id))
    const { reap_orphans: reaped } = (yield* configuration.current).watchdog
    const lost = [...before.values()].flatMap((job) =>
      accounted.has(job.id) ? [] : { job, reason: reaped ? ("worker-ended" as const) : ("abandoned" as const) },
    )
    const changed = running.filter((job) => {
      const last = before.get(job.id)
      return (job.kept || !job.inTurn) && (!last || stateOf(last) !== stateOf(job))
    })
    const ends = [...ended, ...lost]
    const record = Effect.all([
      tellEnds(ends),
      Effect.forEach(ends, ({ job }) => known.remove(NO_CHAT, job.id)),
      Effect.forEach(changed, (job) => remember(job, before.get(job.id))),
    ])
    if (ends.length + changed.length > 0) yield* transaction(record)
    if (ended.length > 0) yield* calls.ForgetJobs({ ids: ended.map(({ job }) => job.id) })
    yield* running.length > 0 ? anyRunning.open : anyRunning.close
    return running
  }, oneAtATime)

  const refreshAfter = (wait: Effect.Effect<unknown>, search: boolean) =>
    Effect.all([wait, machines.until(() => !machines.isAway(machine)), refresh(search)]).pipe(
      Effect.catchAll(() => (search && machines.isAway(machine) ? wanted.open : Effect.void)),
      Effect.catchAllDefect(Effect.logError),
      Effect.forever,
    )
  const searches = refreshAfter(Effect.zipRight(wanted.await, wanted.close), true)
  const checks = refreshAfter(Effect.zipRight(anyRunning.await, Effect.sleep(CHECK_EVERY)), false)

  /** Said now, since no bridge will be there when they end. */
  const beforeStopping = Effect.gen(function* () {
    const ending = yield* lifecycle.ending
    if (machine !== machines.own || (ending === "restart" && machines.outlivesBridge(machine))) return
    if (!(yield* configuration.current).watchdog.reap_orphans) return
    const all = yield* stored
    if (all.length > 0) yield* transaction(tellEnds(all.map((job) => ({ job, reason: "stopping" }))))
  })

  return {
    chore: Effect.all([searches, checks, beforeStopping], { concurrency: "unbounded" }),
    /** Has the machine searched, in the background, for what this run or command has left. */
    wake: (id: string, origin: Origin) =>
      Effect.zipRight(origins.set(NO_CHAT, id, { ...origin, about: undefined }), wanted.open),
    list: refresh(true),
  }
})

/** Tells a chat of each server that was left running on any machine, and of each job that was ended. */
export const makeWatcher = Effect.gen(function* () {
  const machines = yield* Machines
  const services = yield* Effect.context<Services>()
  const watchOf = yield* Effect.cachedFunction((machine: MachineHandle) =>
    Effect.provide(watchMachine(machine), services),
  )
  return {
    chore: machines.onEach((machine) => Effect.flatMap(watchOf(machine), ({ chore }) => chore)),
    wake: (id: string, origin: Origin) => Effect.flatMap(watchOf(machines.on(origin)), ({ wake }) => wake(id, origin)),
    /** Each machine's jobs, or nothing for one that does not answer. */
    list: machines.askEach((machine) => Effect.flatMap(watchOf(machine), ({ list }) => list)),
  }
})
