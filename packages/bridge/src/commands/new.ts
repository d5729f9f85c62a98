import { Effect } from "effect"
import { Configuration } from "../config/configuration.ts"
import { Delivery } from "../delivery/delivery.ts"
import { LiveSessions } from "../engines/live-sessions.ts"
import { Extensions } from "../extension.ts"
import { startPrompt } from "../intake/prompts.ts"
import { ownerOf } from "../routing/place.ts"
import { tenantName } from "../runs/lifetime.ts"
import { RunQueue } from "../runs/queue.ts"
import { Runs } from "../runs/runs.ts"
import { startAhead } from "../runs/start-ahead.ts"
import { SessionStore } from "../store/sessions.ts"
import { counted } from "../text/format.ts"
import type { Command } from "./command.ts"

export const startAnew: Command = {
  name: "new",
  description: "Start a new session",
  onText: Effect.fnUntraced(function* (call) {
    const { place, message, args } = call
    const { chat } = place.at
    const begin = startPrompt(call, { text: args, session: { _tag: "New" }, steer: false })
    const owner = ownerOf(yield* (yield* Configuration).current, place)
    if (owner === undefined)
      return args
        ? yield* begin
        : "Each message here starts a new session already. Reply to an answer to continue that one."

    const sessions = yield* SessionStore
    const runs = (yield* RunQueue).all().filter(({ job }) => job.place.at.chat === chat && job.owner === owner)
    for (const run of runs) {
      run.update({ disowned: true })
      yield* (yield* Runs).cancel(run)
    }
    const dropped = yield* (yield* Extensions).each((hooks) => hooks.drop?.("new", place))
    yield* sessions.forget({ chat, owner })
    yield* startAhead(place)
    yield* (yield* Delivery).errand(
      (yield* LiveSessions).closeIdle((tenant) => tenant === tenantName({ place, owner })),
    )

    const stopped = [...(runs.length > 0 ? [counted(runs.length, "run")] : []), ...dropped]
    const swept = `🧹 ${stopped.length > 0 ? `Stopped ${stopped.join(" and ")}. ` : ""}`
    if (args === "") return `${swept}Your next message starts a new session.`
    yield* (yield* Delivery).say(place.at, `${swept}This starts a new session.`, { replyTo: message.id, silent: true })
    return yield* begin
  }),
}
