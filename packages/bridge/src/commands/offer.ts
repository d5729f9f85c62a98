import { Effect } from "effect"
import { newId } from "../ids.ts"
import { Offers } from "../runs/offers.ts"
import { Runs } from "../runs/runs.ts"
import type { Command } from "./command.ts"

/** The buttons that start a stored job: Resume, Run now, Approve plan and their like. */
export const offer: Command = {
  name: "offer",
  onTap: ({ place, action, id, once }) =>
    Effect.gen(function* () {
      const job = yield* (yield* Offers).take(place.at.chat, id, action)
      if (!job) return { toast: "That has been started already, or has lapsed." }
      yield* (yield* Runs).submit({ ...job, id: newId() })
      return { toast: "Starting…", removeButtons: true }
    }).pipe(once),
}
