import { endProcesses, makeFork, type PooledSession, type PoolGuard, reap, type Supervisor } from "@untether/core"
import type { JOB_CALLS, JobEndReason, MachineConfig, Methods } from "@untether/machine"
import { Clock, Effect } from "effect"
import { needsEngine, portsOf } from "./classify.ts"
import { describeJob, type Job, type Starter } from "./job.ts"
import { readJobLog } from "./log.ts"
import { makeJobTable } from "./table.ts"

/** An engine may take this long to stop, and to end its commands. */
const ENDS_WITHIN_MS = 15_000

/** A process that is stuck on a disk can hold a search up, which must not hold up a cancel. */
const STOP_WAITS = "1 second"

/** A search would compete with the turn's last snapshot, which its answer waits for. A bridge asks for one sooner. */
const CHECK_AFTER_TURN = "1 second"

const pidsOf = (jobs: ReadonlyArray<Job>) => jobs.flatMap(({ tree }) => tree.members.map(({ pid }) => pid))
const isServer = ({ tree }: Job) => portsOf(tree).length > 0
const isOf = (session: PooledSession) => (job: Job) =>
  session.sessionId !== undefined &&
  job.starters.some(({ engine, sessionId }) => engine === session.engine && sessionId() === session.sessionId)

/**
 * What turns and people's commands leave running. Whatever may end a job comes here first, so that a kept one is
 * spared, and the end of any other has a reason.
 */
export const makeJobs = Effect.fnUntraced(function* (mark: string, config: Effect.Effect<MachineConfig>) {
  const table = yield* makeJobTable(mark)
  const where = (holds: (job: Job) => boolean) => [...table.jobs.values()].filter(holds)
  const found = (holds: (job: Job) => boolean) => Effect.map(table.search, () => where(holds))
  const checked = (holds: (job: Job) => boolean) => Effect.map(table.check, () => where(holds).length > 0)
  const keptPids = () => new Set(pidsOf(where(({ kept }) => kept)))
  /** Searched for anew at each signal, so that no pid is signalled once it has gone to another process. */
  const end = (holds: (job: Job) => boolean) => endProcesses(Effect.map(found(holds), pidsOf))

  yield* Effect.addFinalizer(
    Effect.fnUntraced(function* () {
      if (table.jobs.size === 0) return
      const { engines } = yield* config
      yield* end(({ starters: [{ engine }] }) => engines.find(({ id }) => id === engine)?.reapOrphans ?? true)
    }),
  )
  const fork = yield* makeFork()

  /** The first reason is the one that counts. */
  const expectEnd = (reason: JobEndReason, holds: (job: Job) => boolean) =>
    Effect.map(Clock.currentTimeMillis, (now) => {
      for (const job of where(holds)) job.expectedEnd ??= { reason, until: now + ENDS_WITHIN_MS }
    })
  const atRisk = (job: Job) => !job.kept || needsEngine(job.tree)

  const guard: PoolGuard = {
    isBusy: (session) => checked((job) => isOf(session)(job) && isServer(job) && atRisk(job)),
    isNeeded: (session) => checked((job) => isOf(session)(job) && job.kept && needsEngine(job.tree)),
    beforeClose: (session, reason) =>
      Effect.zipRight(
        table.search,
        expectEnd(reason, (job) => isOf(session)(job) && atRisk(job)),
      ),
  }

  const supervisor = (reapOrphans: boolean): Supervisor => ({
    onSpawn: table.noteSpawn,
    afterExit: Effect.fnUntraced(function* (own) {
      const isEnding = (job: Job) =>
        job.tree.members[0].mark === own && (reapOrphans ? atRisk(job) : needsEngine(job.tree))
      const expect = expectEnd("engine-ended", isEnding)
      // Once for those that died with the engine, and once more for any that were not known yet.
      const notKept = (pids: ReadonlyArray<number>) =>
        Effect.map(Effect.zipRight(table.search, expect), () => pids.filter((pid) => !keptPids().has(pid)))
      yield* expect
      if (reapOrphans) yield* reap(own, (pids) => (pids.length > 0 ? notKept(pids) : Effect.succeed(pids)))
    }),
  })

  const methods: Methods<(typeof JOB_CALLS)[number]> = {
    Jobs: Effect.fnUntraced(function* ({ search }) {
      yield* search ? table.search : table.check
      const now = yield* Clock.currentTimeMillis
      return { running: where(() => true).map((job) => describeJob(job, now)), ended: [...table.ended.values()] }
    }),
    KeepJob: Effect.fnUntraced(function* ({ id }) {
      const [job] = yield* found((each) => each.id === id)
      if (job) job.kept = true
      return job !== undefined
    }),
    StopJob: Effect.fnUntraced(function* ({ id }) {
      const [job] = yield* found((each) => each.id === id)
      if (!job) return table.ended.get(id)?.reason === "stop-asked"
      job.expectedEnd = undefined
      yield* expectEnd("stop-asked", (each) => each === job)
      return yield* Effect.as(
        end((each) => each === job),
        true,
      )
    }, Effect.uninterruptible),
    JobLog: Effect.fnUntraced(function* ({ id }) {
      const [job] = yield* found((each) => each.id === id)
      return job && (yield* readJobLog(job, (yield* config).privatePaths))
    }),
    ForgetJobs: ({ ids }) =>
      Effect.sync(() => {
        for (const id of ids) table.ended.delete(id)
      }),
  }

  return {
    methods,
    guard,
    supervisor,
    /** Whether a server or a kept job is running, which the worker's end would end. */
    busy: checked((job) => job.kept || isServer(job)),
    /** The pids of the kept jobs, as they are now. */
    kept: Effect.map(table.search, keptPids),
    /** Gives what to call once the turn has ended. */
    turnBegan: (turn: Starter) => {
      table.noteStarter(turn)
      return (endedAt: number, usedTools: boolean) => {
        turn.endedAt = endedAt
        if (usedTools) fork(Effect.delay(table.check, CHECK_AFTER_TURN))
        else table.dropStarter(turn)
      }
    },
    /** A stop is meant to end the step that is under way, so only what is plainly more than that is worth a word. */
    turnStopping: (turnId: string) =>
      Effect.zipRight(
        Effect.timeoutOption(table.search, STOP_WAITS),
        expectEnd(
          "turn-stopped",
          (job) =>
            job.starters.some(({ id }) => id === turnId) &&
            atRisk(job) &&
            (job.kept || isServer(job) || !job.tree.attached),
        ),
      ),
    /** Takes on what a person's command has left running, and says whether there is any. */
    adopt: (command: Starter) =>
      Effect.suspend(() => {
        table.noteSpawn()
        table.noteStarter(command)
        return Effect.map(
          found(({ starters }) => starters.includes(command)),
          (left) => left.length > 0,
        )
      }),
  }
})
export type Jobs = Effect.Effect.Success<ReturnType<typeof makeJobs>>
