// Passes what an engine tells of a terminal on to its seat, and times what waits there.
import { type Bounds, explained, isWork, makeFork, type Reporter, type Waitable } from "@untether/core"
import { Duration, Effect } from "effect"
import type { Seat } from "./seat.ts"

interface ReporterOptions {
  /** Touched whenever a seat or the settings change. */
  readonly changes: Waitable<unknown>
  /** Nothing until a bridge has said. */
  readonly afterSeconds: () => number | undefined
  readonly boundsAt: (cwd: string) => Effect.Effect<Bounds>
  readonly onWork: (cwd: string) => void
}

export const makeReporters = Effect.fnUntraced(function* ({
  changes,
  afterSeconds,
  boundsAt,
  onWork,
}: ReporterOptions) {
  const clock = yield* Effect.clock
  const fork = yield* makeFork()

  /** Gives the desk its time to answer, and acts if the terminal is still waiting then. */
  const afterWaitingForDesk = (isWaiting: () => boolean, act: () => void, isDue = () => false) => {
    const since = clock.unsafeCurrentTimeMillis()
    const waited = Effect.flatMap(changes.until(afterSeconds), (seconds) =>
      Effect.sleep(Duration.millis(since + seconds * 1000 - clock.unsafeCurrentTimeMillis())),
    )
    const sooner = changes.until(() => !isWaiting() || isDue())
    fork(Effect.map(Effect.raceFirst(waited, sooner), () => isWaiting() && act()))
  }

  return (seat: Seat): Reporter => ({
    prompted: (text) => seat.prompted(text),
    woken: () => seat.woken(),
    emit: (events) => {
      for (const event of events) {
        if (event._tag === "Action" && isWork(event.detail) && !seat.turn?.sent) onWork(seat.terminal.cwd)
        seat.emit(event)
      }
    },
    ask: Effect.fnUntraced(function* (id, request, send) {
      const bounds = yield* boundsAt(seat.terminal.cwd)
      seat.ask(id, request.kind === "approval" ? yield* explained(request, bounds) : request, send)
      afterWaitingForDesk(
        () => seat.turn?.requests.has(id) === true,
        () => seat.markOverdue(id),
      )
    }),
    settled: (id) => seat.settled(id),
    blocked: (what, menu) => {
      if (what === seat.blocked) return
      seat.block(what)
      if (what === undefined || menu) return
      afterWaitingForDesk(
        () => seat.blocked === what && !seat.closed,
        () => seat.tellOfBlock(),
        () => seat.isAtPhone(),
      )
    },
    isAtPhone: () => seat.isAtPhone(),
  })
})
