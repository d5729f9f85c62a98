import { Effect } from "effect"
import { newId } from "../../ids.ts"
import type { Job } from "../../routing/job.ts"
import { Offers } from "../../runs/offers.ts"
import { Runs } from "../../runs/runs.ts"
import { History } from "../../store/history.ts"
import type { Command } from "../command.ts"

/** "Go ahead" would approve whatever the agent said last, which must be what the button was shown with. */
const isOlderPlan = Effect.fnUntraced(function* ({ id, session, approvesPlan, ...job }: Job) {
  if (!approvesPlan || session._tag !== "Given") return false
  const turns = yield* (yield* History).ofSession(job, session.sessionId)
  return turns.findLast(({ outcome }) => outcome === "done")?.id !== id
})

/** The buttons that start a stored job: Resume, Run now, Approve plan and their like. */
export const offer: Command = {
  name: "offer",
  onTap: ({ place, action, id, once }) =>
    Effect.gen(function* () {
      const job = yield* (yield* Offers).take(place.at.chat, id, action)
      if (!job) return { toast: "That has been started already, or has lapsed." }
      if (yield* isOlderPlan(job)) return { toast: "There is a newer answer than this plan.", removeButtons: true }
      yield* (yield* Runs).submit({ ...job, id: newId() })
      return { toast: "Starting…", removeButtons: true }
    }).pipe(once),
}
