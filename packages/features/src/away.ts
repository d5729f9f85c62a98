import { Delivery, type MachineRef, Machines, type TapCall } from "@untether/bridge/api"
import { Effect, Fiber } from "effect"

/** For work that waits out a lost link. `say` is given the reason for the wait, once, if it comes to that. */
export const sayingIfAway =
  <R2>(where: MachineRef, say: (notice: string) => Effect.Effect<unknown, never, R2>) =>
  <A, E, R>(work: Effect.Effect<A, E, R>) =>
    Effect.flatMap(Machines, (machines) => {
      const lost = machines.until(() => machines.linkOf(where)?._tag === "Away")
      const notice = `📡 ${where.machine} is away. This finishes when it is back.`
      return Effect.acquireUseRelease(
        Effect.fork(Effect.zipRight(Effect.interruptible(lost), say(notice))),
        () => work,
        Fiber.interrupt,
      )
    })

/** Says it in a quiet reply, so that the tapped message keeps its buttons in case the work fails. */
export const beneath =
  ({ place, messageId }: TapCall) =>
  (notice: string) =>
    Effect.flatMap(Delivery, ({ say }) => say(place.at, notice, { replyTo: messageId, silent: true }))
