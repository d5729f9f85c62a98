import { type Completed, consume, type Lease, type RunEvent, type Session, silenceSince } from "@untether/core"
import type { MachineConfig } from "@untether/machine"
import { Effect, Schedule, type Scope, type Stream } from "effect"
import { areIdle } from "../processes/idleness.ts"
import type { Turn } from "./turn.ts"

/** An engine that is still starting its turn misses an interrupt, so it is repeated. After this, the process goes. */
const INTERRUPTS = Schedule.intersect(Schedule.spaced("500 millis"), Schedule.recurs(8))

export interface Limits {
  readonly maxCostUsd?: number | undefined
  readonly silence: Effect.Effect<MachineConfig["silence"]>
  /** What this worker's processes are marked with. */
  readonly mark: string
  /** Keeps the machine awake for the scope. */
  readonly stayAwake: Effect.Effect<void, never, Scope.Scope>
  /** Runs before a turn that has used a tool is interrupted. */
  readonly beforeStop: (turnId: string) => Effect.Effect<void>
}

/** Waiting for a person is no silence. */
const stopWhenSilent = Effect.fnUntraced(function* (turn: Turn, { silence, mark }: Limits) {
  const tick = silenceSince(() => turn.lastSignAt)
  for (;;) {
    const millis = yield* tick
    if (turn.requests.size > 0) continue
    const { limit = Number.POSITIVE_INFINITY, limitWhenIdle = Number.POSITIVE_INFINITY } = yield* silence
    if (millis >= limit * 1000 || (millis >= limitWhenIdle * 1000 && !turn.retrying && (yield* areIdle(mark))))
      return turn.stop({ _tag: "Silence", millis })
  }
})

/** Records a turn's events, and holds it to its limits. Gives its end, unless the engine would not stop. */
export const follow = Effect.fnUntraced(function* (
  turn: Turn,
  { session, discard }: Pick<Lease, "discard"> & { readonly session: Pick<Session, "interrupt"> },
  events: Stream.Stream<RunEvent>,
  limits: Limits,
) {
  const clock = yield* Effect.clock
  const { maxCostUsd = Number.POSITIVE_INFINITY } = limits
  let end: Completed | undefined

  const onEvent = (event: RunEvent) => {
    turn.record(event, clock.unsafeCurrentTimeMillis())
    if (event._tag === "Completed") end = event
    else if (
      event._tag === "Action" &&
      event.detail.kind === "usage" &&
      (event.detail.usage.costUsd ?? 0) >= maxCostUsd
    )
      turn.stop({ _tag: "Cost" })
    return Effect.void
  }
  const interrupt = Effect.tap(Effect.forkScoped(session.interrupt), () => turn.update({ interrupted: true }))
  const forced = turn.status
    .until(({ stopping }) => stopping)
    .pipe(
      Effect.tap(() => (turn.worked ? limits.beforeStop(turn.id) : Effect.void)),
      Effect.zipRight(Effect.repeat(interrupt, INTERRUPTS)),
      Effect.zipRight(discard),
    )

  turn.lastSignAt = clock.unsafeCurrentTimeMillis()
  yield* limits.stayAwake
  if (!turn.atDesk) yield* Effect.forkScoped(stopWhenSilent(turn, limits))
  yield* Effect.raceFirst(consume(events, onEvent), forced)
  return end
}, Effect.scoped)
