import { type Command, configuredChats, Desks, Machines, Moves, Runs } from "@untether/bridge/api"
import { lines, paragraphs, sentence, Transport } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Clock, Effect } from "effect"
import { deskButtons, deskSessionsIn } from "../desk/sessions.ts"
import { jobsLastSeen } from "../jobs/records.ts"
import { scheduledIn } from "../schedule/waiting.ts"
import { describeLink } from "./machines.ts"
import { overviewOf, renderOverview, type Work } from "./overview.ts"
import { runningIn } from "./running.ts"

const overviewIn = Effect.fnUntraced(function* (chats: ReadonlySet<string>, desk: Work["desk"] = []) {
  const { projects } = yield* (yield* Configuration).current
  const runs = (yield* Runs).all().filter(({ job }) => chats.has(job.place.at.chat))
  const scheduled = (yield* Effect.forEach(chats, scheduledIn)).flat()
  const other = (yield* Effect.forEach(chats, runningIn))
    .flat()
    .map(({ text, at, messageIds, startedAt }) => ({ title: text, at, messageId: messageIds[0], startedAt }))
  const jobs = (yield* jobsLastSeen).filter(({ at }) => chats.has(at.chat))
  return overviewOf({ runs, other, scheduled, desk, jobs }, projects)
})

/** Of every chat that can have work. */
export const wholeOverview = Effect.gen(function* () {
  const config = yield* (yield* Configuration).current
  const { current } = yield* Moves
  return yield* overviewIn(
    new Set([
      ...configuredChats(config),
      ...config.chat.allowed_user_ids,
      ...config.triggers.crons.flatMap(({ chat_id }) => (chat_id ? current(chat_id) : [])),
      ...(yield* Runs).all().map(({ job }) => job.place.at.chat),
    ]),
    yield* deskSessionsIn(),
  )
})

export const status: Command = {
  name: "status",
  description: "What waits for me, runs or is scheduled",
  bare: true,
  onText: Effect.fnUntraced(function* ({ place }) {
    const desk = yield* deskSessionsIn(place.at.chat)
    const overview = yield* overviewIn(new Set([place.at.chat]), desk)
    const now = yield* Clock.currentTimeMillis
    const list = renderOverview(overview, now, (yield* Transport).linkTo)
    const machines = yield* Machines
    const away = (yield* machines.all).flatMap((machine) => {
      const link = machines.linkOf(machine)
      return link && link._tag !== "Up" ? `📡 ${machine.name} is ${describeLink(link, now)}` : []
    })
    const notes = lines(...away, (yield* Desks).isAway() && sentence("📱 You are away, until `/away off`."))
    const body = paragraphs(list.text ? list : "Nothing is waiting, running or scheduled here.", notes)
    const unseen = desk.filter(({ requests, followed }) => requests.length > 0 && !followed)
    return unseen.length > 0 ? { body, buttons: deskButtons(unseen, "Show", "sessions:desk") } : body
  }),
}
