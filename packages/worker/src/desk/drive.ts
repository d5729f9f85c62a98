// What the phone can do to a session that is open in a terminal.
import { type Completed, type Failure, failure, type Prompt, type Session, type Waitable } from "@untether/core"
import { Effect, Stream } from "effect"
import type { Seat } from "./seat.ts"
import type { View } from "./view.ts"

const BEGINS_WITHIN = "60 seconds"

const NOT_BEGUN =
  "The terminal has not begun this after a minute, perhaps because a menu is open there, or it is suspended. If it still does, its answer will come here."
const NOT_STOPPED = "This terminal cannot be interrupted from here, so the turn goes on there."
const COMMAND = "An engine's own command cannot be sent into a terminal. Type it there, or say it in plain words."

export const inTerminal = (why: string): Failure => ({ kind: "session-locked", message: `This session ${why}` })
export const WATCHED_ONLY = inTerminal(
  "is open in a terminal that cannot take prompts from here. If it is suspended, bring it back with `fg`. Otherwise `untether desk status` says why.",
)

const isCommand = ({ text, literal }: Prompt) => !literal && /^\/[\w:-]+(\s|$)/.test(text)

export type TerminalSession = Pick<Session, "respond" | "steer" | "setLevel" | "interrupt">

/** Acts only on the turn that the view follows, so nothing that comes late can touch the next one. */
export const drive = (seat: Seat, view: View): TerminalSession => ({
  respond: Effect.fnUntraced(function* (id, reply) {
    const asked = seat.take(view, id)
    if (!asked) return false
    return yield* Effect.tap(asked.send(reply), (used) => seat.answered(view, id, asked, used))
  }),
  steer: (prompt) =>
    Effect.suspend(() => {
      const controls = seat.turnOf(view) && !isCommand(prompt) ? seat.terminal.controls() : undefined
      if (controls) view.engage()
      return controls ? Effect.isSuccess(controls.send(prompt, true)) : Effect.succeed(false)
    }),
  // The terminal's own mode is in charge.
  setLevel: () => Effect.succeed(true),
  interrupt: Effect.suspend(() => {
    const controls = seat.terminal.controls()
    if (!seat.turnOf(view)) return Effect.sync(() => seat.drop(view, seat.events.cancelled(), true))
    view.engage()
    return controls?.interrupt ?? Effect.sync(() => seat.drop(view, seat.events.cancelled({ answer: NOT_STOPPED })))
  }),
})

/** Waits until a prompt could be sent. The turn that it waits behind comes to the phone, and so says why. */
export const untilIdle = Effect.fnUntraced(function* (seat: Seat, changes: Waitable<unknown>) {
  while (seat.turn) {
    const { turn } = seat
    seat.bringToPhone()
    yield* changes.until(() => seat.turn !== turn)
  }
})

/** Sends a prompt into the terminal, and gives the turn that it begins. */
export const promptTerminal = (seat: Seat, view: View, prompt: Prompt, changes: Waitable<unknown>) => {
  const fail = (why: Failure, mayYetBegin = false) => Effect.sync(() => seat.drop(view, failed(why), mayYetBegin))
  const failed = (why: Failure): Completed => seat.events.failed({ kind: why.kind, message: why.message })
  const send = Effect.gen(function* () {
    if (isCommand(prompt)) return yield* fail(failure(COMMAND))
    yield* untilIdle(seat, changes)
    const controls = seat.closed ? undefined : seat.terminal.controls()
    if (!controls) return yield* fail(failure("The terminal closed just as this was sent. Try again."))
    seat.expect(view, prompt.text)
    const refused = Effect.flatMap(Effect.flip(Effect.zipRight(controls.send(prompt, false), Effect.never)), fail)
    const late = Effect.delay(fail(failure(NOT_BEGUN), true), BEGINS_WITHIN)
    yield* Effect.raceAll([changes.until(() => !seat.isExpecting(view)), refused, late])
  })
  return Stream.unwrapScoped(Effect.as(Effect.forkScoped(Effect.interruptible(send)), view.events))
}
