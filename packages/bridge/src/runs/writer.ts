import { Waitable } from "@untether/core"
import { Effect } from "effect"
import { Database } from "../store/database.ts"
import { Activity } from "./state/activity.ts"
import { type Run, viewOf } from "./state/run.ts"
import type { RunState } from "./state/state.ts"
import { RunStore } from "./state/store.ts"
import type { Input, Step, Task, Write } from "./step/messages.ts"
import { step } from "./step/step.ts"

/** A run as the bridge itself has it. Features get only its `view`. */
export interface LiveRun {
  readonly view: Run
  /** Folded in place, and never stored: a restart replays it from the worker's journal. */
  readonly activity: Activity
  /** Tells whoever draws the run that `activity` has changed. */
  readonly touch: () => void
  /** The one way to change a run. Inside a transaction, it is stored with it, and its tasks wait for the commit. */
  readonly dispatch: (input: Input) => Effect.Effect<Step>
}

export interface Executor {
  readonly write: (run: Run, write: Write) => Effect.Effect<unknown>
  /** `failure` is why the state that asked for the task could not be stored, if it could not. */
  readonly start: (run: LiveRun, task: Task, failure: unknown) => void
}

/** What a restart could not work out again from the worker's journal and the job. Each is compared by identity. */
const essentials = (state: RunState) => {
  const { job, requests, messageId, sessionId, promptAccepted, stop, detached, steering, startedAt, turn, usage } =
    state
  const underWay = startedAt === undefined ? [] : [turn?.id, turn?.sent, usage?.costUsd]
  return [
    job,
    requests,
    messageId,
    sessionId,
    promptAccepted,
    stop,
    detached,
    steering,
    state.wantsToSteer || undefined,
    ...underWay,
  ]
}

/** An ending is stored with the answer, which a replay would give again, so the step that finishes a run waits for no disk. */
const mustStore = (before: RunState, { state, writes = [], store }: Step) => {
  if (store || writes.length > 0) return true
  if (state === before) return false
  if (state.phase === "finished") return state.stop !== before.stop
  const old = essentials(before)
  return essentials(state).some((value, at) => value !== old[at])
}

/** Otherwise the new state is only a note for a restart. Resume would repeat a prompt that is not known to be accepted. */
const mustFlush = (before: RunState, { state, writes = [], tasks = [], store }: Step) =>
  store || writes.length + tasks.length > 0 || state.promptAccepted !== before.promptAccepted

/**
 * Gives a stored run its one writer. A step takes effect in memory at once, so inputs need no lock, and whichever
 * transaction comes next stores the newest state with all the writes that led to it.
 */
export const makeWriter = Effect.map(
  Effect.all([Database, RunStore]),
  ([{ transaction, unflushed, flush, afterTransaction }, store]) =>
    (initial: RunState, lane: string, executor: Executor): LiveRun => {
      const current = new Waitable(initial)
      const activity = new Activity()
      const owed: Array<Write> = []
      let stored = initial
      let saves = 0

      const save = Effect.suspend(() => {
        const [from, to, writes] = [stored, current.value, owed.splice(0)]
        stored = to
        return Effect.all([
          afterTransaction((failure) =>
            Effect.sync(() => {
              if (failure !== undefined) stored = from
            }),
          ),
          // Another step has stored this state, and may not have waited for the disk.
          from === to ? flush : store.update(from, to),
          Effect.forEach(writes, (write) => executor.write(run.view, write)),
        ])
      })

      const dispatch = (input: Input) =>
        Effect.suspend(() => {
          const before = current.value
          const next = step(before, input)
          const { state, writes = [], tasks = [] } = next
          if (state !== before) current.set(state)
          owed.push(...writes)
          const start = (failure?: unknown) =>
            Effect.sync(() => tasks.forEach((task) => void executor.start(run, task, failure)))
          // A task also waits behind a store that is under way, whose writes it may rely on.
          if (!mustStore(before, next) && (saves === 0 || tasks.length === 0))
            return Effect.as(afterTransaction(start), next)
          saves++
          const done = (failure: unknown) =>
            Effect.zipRight(
              Effect.sync(() => saves--),
              start(failure),
            )
          const commit = mustFlush(before, next) ? transaction : unflushed
          return Effect.as(commit(Effect.zipRight(afterTransaction(done), save)), next)
        }).pipe(Effect.uninterruptible)

      const run: LiveRun = { view: viewOf(current, activity, lane), activity, touch: () => current.touch(), dispatch }
      return run
    },
)

/** For an input from a run's own task. A store that fails mid-turn must not cost the turn, whose last message tells of it. */
export const report = (run: LiveRun, input: Input): Effect.Effect<void> =>
  Effect.catchAllDefect(Effect.asVoid(run.dispatch(input)), Effect.logError)
