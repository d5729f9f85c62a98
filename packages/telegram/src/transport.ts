import { type Address, Transport } from "@untether/chat"
import { Context, Effect, flow, Layer, Schema, Stream } from "effect"
import { BotApi } from "./bot-api.ts"
import { clipped, limitsOf } from "./content.ts"
import { download } from "./files.ts"
import { checkTopics, getMember } from "./lookups.ts"
import { setMenu } from "./menu.ts"
import { createTopic, edit, remove, removeButtons, renameTopic, send } from "./messages.ts"
import { Outbox, type OutboxOptions } from "./outbox.ts"
import { connect, receive } from "./poller.ts"
import { request } from "./request.ts"

const acknowledge = (tapId: string, toast?: string) =>
  request("answerCallbackQuery", { callback_query_id: tapId, text: toast && clipped(toast, 200) }, Schema.Unknown).pipe(
    Effect.ignore,
  )

/** Only a supergroup's messages have addresses. */
const linkTo = ({ chat, topic }: Address, messageId: string) => {
  const id = /^-100(\d{10,})$/.exec(chat)?.[1]
  return id && ["https://t.me/c", id, topic, messageId].filter(Boolean).join("/")
}

const make = Effect.gen(function* () {
  // Only these two, so that calls run with their caller's scope, logger and clock.
  const services = Context.pick(BotApi, Outbox)(yield* Effect.context<BotApi | Outbox>())
  const provide = <A, E>(effect: Effect.Effect<A, E, BotApi | Outbox>) => Effect.provide(effect, services)
  return Transport.of({
    limits: limitsOf(yield* BotApi),
    connect: provide(connect),
    receive: flow(receive, provide),
    send: flow(send, provide),
    edit: flow(edit, provide),
    removeButtons: flow(removeButtons, provide),
    remove: flow(remove, provide),
    acknowledge: flow(acknowledge, provide),
    download: (file) => Stream.provideContext(download(file), services),
    setMenu: flow(setMenu, provide),
    isAdmin: (chat, user) => provide(Effect.map(getMember(chat, user), ({ admin }) => admin)),
    checkTopics: flow(checkTopics, provide),
    createTopic: flow(createTopic, provide),
    renameTopic: flow(renameTopic, provide),
    linkTo,
  })
})

/** The Telegram transport, over whichever `BotApi` is provided. */
export const layerTransport = (options: OutboxOptions = {}): Layer.Layer<Transport, never, BotApi> =>
  Layer.provide(Layer.effect(Transport, make), Outbox.Default(options))
