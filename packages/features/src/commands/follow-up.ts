import { type Call, type Command, Runs, startPrompt } from "@untether/bridge/api"
import { Effect } from "effect"
import { changeSetting } from "../settings/change.ts"

/** With text, sends it this way. Alone, makes that the default. */
const followUp = (way: "steer" | "queue") => (call: Call) =>
  Effect.gen(function* () {
    if (call.args === "") return yield* changeSetting(call.place, "followUps", way)
    yield* startPrompt(call, { text: call.args, steer: way === "steer" })
  })

export const steer: Command = {
  name: "steer",
  description: "Put a message into the running turn",
  onText: followUp("steer"),
  onTap: Effect.fnUntraced(function* ({ place, id, once }) {
    const runs = yield* Runs
    const run = runs.get(id)
    if (run?.status.phase !== "queued" || run.job.place.at.chat !== place.at.chat)
      return { toast: "That is no longer queued." }
    yield* once(runs.steer(run))
    return { toast: "Steering…" }
  }),
}

export const queue: Command = {
  name: "queue",
  description: "Hold a message until the turn ends",
  onText: followUp("queue"),
}
