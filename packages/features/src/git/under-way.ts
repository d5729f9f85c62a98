import type { Hooks, MachineHandle, RunningWork, TapCall } from "@untether/bridge/api"
import { Clock, Effect } from "effect"
import { makeCancels } from "../cancels.ts"

/** The steps that `/status` lists and a cancel stops. None is stored, since a new bridge handles their taps again. */
export const makeUnderWay = Effect.gen(function* () {
  const steps = new Map<string, RunningWork>()
  const cancels = yield* makeCancels

  /** Lists a confirmed step until the scope closes. Meanwhile, other taps on its message do not wait for it. */
  const list = Effect.fnUntraced(function* (tap: TapCall, machine: MachineHandle, text: string) {
    const { place, messageId, id } = tap
    const send = machine.patient.calls.CancelGit({ callId: id })
    const step: RunningWork = {
      at: place.at,
      text,
      messageIds: [messageId],
      startedAt: yield* Clock.currentTimeMillis,
      cancel: cancels.add(id, send),
    }
    yield* Effect.acquireRelease(
      Effect.sync(() => steps.set(id, step)),
      () => Effect.sync(() => steps.delete(id)),
    )
    yield* tap.leaveLane
    yield* cancels.sendAgain(id, send)
  })

  const running: NonNullable<Hooks["running"]> = (chat) =>
    Effect.sync(() => [...steps.values()].filter(({ at }) => at.chat === chat))

  /** The step that a tapped button belongs to, if it is being taken. */
  const of = ({ place, id }: TapCall) => (steps.get(id)?.at.chat === place.at.chat ? steps.get(id) : undefined)

  return { list, running, of }
})
export type UnderWay = Effect.Effect.Success<typeof makeUnderWay>
