import { type Content, cleanRich, cleanText, type Transport, Unreachable } from "@untether/chat"
import { rootMessage } from "@untether/core"
import { Effect } from "effect"
import { botSide, DEFAULT_BOT } from "./bot-side.ts"
import { HISTORY } from "./history.ts"
import { hashOf } from "./page-rules.ts"
import { makeRoom, type Store } from "./room.ts"

const LIMITS = {
  ...DEFAULT_BOT.limits,
  ...{ length: 500_000, captionLength: 500_000, spans: 50_000, urlBytes: 2 ** 20, drawsBlocks: true },
  unmetered: true,
}

/** A write that the disk would not take may work later, so the bridge is to keep the message and try again. */
const retriable =
  <Args extends ReadonlyArray<unknown>, A, E>(call: (...args: Args) => Effect.Effect<A, E>) =>
  (...args: Args) =>
    Effect.catchAllDefect(call(...args), (defect) => new Unreachable({ message: rootMessage(defect) }))

/** A browser would obey a direction override, which can make text read as something that it is not. */
const cleaned = (content: Content): Content => ({
  ...content,
  body: cleanRich(content.body),
  buttons: content.buttons?.map((row) => row.map((button) => ({ ...button, label: cleanText(button.label) }))),
})

/** The chat behind the page: stored, and with room for whole answers. */
export const makeLocalChat = (store: Store) => {
  const room = makeRoom(HISTORY, store)
  const bot = botSide(room, { ...DEFAULT_BOT, limits: LIMITS })
  const transport: Transport["Type"] = {
    ...bot,
    send: retriable((to, content, options) => bot.send(to, cleaned(content), options)),
    edit: retriable((chat, id, content, priority) => bot.edit(chat, id, cleaned(content), priority)),
    removeButtons: retriable(bot.removeButtons),
    remove: retriable(bot.remove),
    createTopic: retriable(bot.createTopic),
    renameTopic: retriable(bot.renameTopic),
    linkTo: ({ topic }, message) => hashOf({ topic, message }),
  }
  return { room, transport }
}
export type LocalChat = ReturnType<typeof makeLocalChat>
