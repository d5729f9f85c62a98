import {
  type Action,
  type Completed,
  consume,
  describeCause,
  isRequest,
  type Lease,
  Reply,
  type RunEvent,
  type Usage,
} from "@untether/core"
import { Cause, Effect, FiberMap, FiberRef, LogLevel, Schedule, Stream } from "effect"
import { type Reached, sessionKeyOf } from "../routing/job.ts"
import { Database } from "../store/database.ts"
import { SessionStore } from "../store/sessions.ts"
import { decide } from "./decide.ts"
import { warnOnce } from "./execute/warnings.ts"
import { Extensions } from "./hooks/extensions.ts"
import { addUsage } from "./setbacks.ts"
import { CANCELLED, type Run, type Status } from "./state/run.ts"
import { JobStore } from "./state/store.ts"
import { watch } from "./watchdog.ts"

/** An engine that is still starting its turn misses an interrupt, so it is repeated. After this, the process goes. */
const INTERRUPTS = Schedule.intersect(Schedule.spaced("500 millis"), Schedule.recurs(8))

/** Notes how far a run has got, in memory and in the store. */
export const reach = Effect.fnUntraced(function* (run: Run, change: Reached) {
  run.update(change)
  yield* (yield* JobStore).note(run.job.id, run.status)
})

/** A store that fails mid-turn must not cost the turn. Its last message tells of the failure. */
export const bookkeeping = Effect.catchAllDefect(Effect.logError)

const learnSession = Effect.fnUntraced(function* (
  run: Run,
  { sessionId, model }: Pick<Completed, "sessionId" | "model">,
) {
  run.update({ model: model ?? run.status.model })
  if (sessionId === undefined || sessionId === run.status.sessionId) return
  const key = run.unprompted ? undefined : sessionKeyOf(run.job)
  const remember = key
    ? Effect.unless((yield* SessionStore).set(key, sessionId), () => run.status.detached === true)
    : Effect.void
  run.update({ sessionId })
  yield* bookkeeping((yield* Database).transaction(Effect.zipRight(reach(run, { sessionId }), remember)))
})

const trace = (event: RunEvent) => Effect.annotateLogs(Effect.logDebug(JSON.stringify(event)), { pipeline: true })

type Needs = Effect.Effect.Context<ReturnType<typeof learnSession | typeof decide | typeof warnOnce>>

/** Follows one turn to its end, settling its requests. When `halts` holds, the turn is interrupted. */
export const follow = Effect.fnUntraced(function* (
  run: Run,
  { session, discard }: Lease,
  events: Stream.Stream<RunEvent>,
  halts: (status: Status) => unknown,
) {
  const extensions = yield* Extensions
  const clock = yield* Effect.clock
  const requests = yield* FiberMap.make<string>()
  const usedBefore = run.status.usage
  let result = CANCELLED

  /** A cost is stored as it grows, so that a crash cannot take it out of the day's total. */
  const count = (sinceTurnBegan: Usage) => {
    const usage = addUsage(usedBefore, sinceTurnBegan)
    if (usage?.costUsd !== run.status.usage?.costUsd) return bookkeeping(reach(run, { usage }))
    return Effect.sync(() => run.update({ usage }))
  }

  const onAction = Effect.fnUntraced(function* ({ id, phase, detail }: Action) {
    if (!run.status.heard) yield* bookkeeping(reach(run, { heard: true }))
    if (detail.kind === "usage") yield* count(detail.usage)
    if (detail.kind === "usage" || detail.kind === "schedule")
      yield* extensions.each((hooks) => hooks.onReport?.(run, detail))
    if (detail.kind === "warning") yield* bookkeeping(warnOnce(run, detail.text))
    if (!isRequest(detail) || phase === "updated") return
    if (phase === "completed") return yield* FiberMap.remove(requests, id)
    const reply = Effect.catchAllDefect(decide(run, id, detail), (defect) =>
      Effect.succeed(Reply.Deny({ reason: `The user could not be asked: ${describeCause(Cause.die(defect))}` })),
    )
    yield* FiberMap.run(
      requests,
      id,
      Effect.flatMap(reply, (decided) => session.respond(id, decided)),
    )
  })

  const onEvent = (event: RunEvent): Effect.Effect<void, never, Needs> => {
    if (event._tag === "Completed") {
      result = event
      if (event.usage) run.update({ usage: addUsage(usedBefore, event.usage) })
    }
    if (event._tag !== "Action") return learnSession(run, event)
    run.activity.note(event, clock.unsafeCurrentTimeMillis())
    run.update()
    const routine =
      run.status.heard && !isRequest(event.detail) && !["usage", "schedule", "warning"].includes(event.detail.kind)
    return routine ? Effect.void : onAction(event)
  }

  const halted = run
    .until(halts)
    .pipe(Effect.zipRight(Effect.repeat(Effect.forkScoped(session.interrupt), INTERRUPTS)), Effect.zipRight(discard))

  run.activity.lastSignAt = clock.unsafeCurrentTimeMillis()
  yield* Effect.acquireRelease(
    Effect.sync(() => run.update({ phase: "working", session, holdUp: undefined })),
    () => Effect.sync(() => run.update({ session: undefined })),
  )
  yield* Effect.forkScoped(watch(run))
  const tracing = LogLevel.lessThanEqual(yield* FiberRef.get(FiberRef.currentMinimumLogLevel), LogLevel.Debug)
  yield* Effect.raceFirst(consume(tracing ? Stream.tap(events, trace) : events, onEvent), halted)
  // Kept, it could start turns of its own in a chat that has moved on.
  if (run.status.detached) yield* discard
  return result
}, Effect.scoped)
