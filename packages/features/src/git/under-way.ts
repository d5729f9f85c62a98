import type { Hooks, MachineHandle, RunningWork, TapCall } from "@untether/bridge/api"
import { Clock, Effect } from "effect"
import { makeCancels } from "../cancels.ts"

/** The steps that `/status` lists and `/cancel` stops. None is stored, since a new bridge handles their taps again. */
export const makeUnderWay = Effect.gen(function* () {
  const steps = new Set<RunningWork>()
  const cancels = yield* makeCancels

  /** Lists a confirmed step until the scope closes. */
  const list = Effect.fnUntraced(function* ({ place, messageId, id }: TapCall, machine: MachineHandle, text: string) {
    const send = machine.patient.calls.CancelGit({ callId: id })
    const step: RunningWork = {
      at: place.at,
      text,
      messageIds: [messageId],
      startedAt: yield* Clock.currentTimeMillis,
      cancel: cancels.add(id, send),
    }
    yield* Effect.acquireRelease(
      Effect.sync(() => steps.add(step)),
      () => Effect.sync(() => steps.delete(step)),
    )
    yield* cancels.sendAgain(id, send)
  })
  const running: NonNullable<Hooks["running"]> = (chat) =>
    Effect.sync(() => [...steps].filter(({ at }) => at.chat === chat))
  return { list, running }
})
export type UnderWay = Effect.Effect.Success<typeof makeUnderWay>
