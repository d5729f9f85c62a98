import { type Command, Delivery, Desks, Machines, usage } from "@untether/bridge/api"
import { counted, duration, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Effect } from "effect"
import { deskSessionsIn } from "./sessions.ts"

const WORDS: Readonly<Record<string, boolean>> = { "": true, on: true, off: false, back: false }

const isInstalledAnywhere = Effect.gen(function* () {
  const asked = yield* (yield* Machines).askEach(({ calls }) => calls.DeskPlugins({ action: "status" }))
  return asked.some(({ answer }) => answer?.some(({ state }) => state === "installed"))
})

const whatFollows = Effect.fnUntraced(function* (away: boolean, chat: string) {
  const wait = duration((yield* (yield* Configuration).current).desk.after_seconds * 1000)
  if (!away) return `🖥 Back at the desk. A request from a terminal comes here once it has waited ${wait}.`
  const open = (yield* deskSessionsIn(chat)).length
  const now =
    open > 0
      ? `${counted(open, "session")} ${open === 1 ? "is" : "are"} open there.`
      : (yield* isInstalledAnywhere)
        ? "None is open now."
        : "No agent shares its terminals yet: run `untether desk install` at the desk."
  return `📱 Away. Requests and answers from your terminals come here at once, until \`/away off\`. ${now}`
})

export const away: Command = {
  name: "away",
  description: "Send my terminals' requests and answers here",
  who: "admin",
  yields: true,
  onText: Effect.fnUntraced(function* ({ place, message, args, once }) {
    const word = args.toLowerCase()
    const wanted = Object.hasOwn(WORDS, word) ? WORDS[word] : undefined
    if (wanted === undefined) return yield* usage("/away [off]")
    const said = sentence(yield* whatFollows(wanted, place.at.chat))
    const tell = (yield* Delivery).say(place.at, said, { replyTo: message.id })
    yield* once(Effect.zipRight((yield* Desks).setAway(wanted), tell))
  }),
}
