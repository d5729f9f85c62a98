import { Delivery, type Draft, type Feature, problem, type Services } from "@untether/bridge/api"
import { Configuration } from "@untether/config"
import { Effect } from "effect"
import { transcribe } from "./transcribe.ts"

const hear = Effect.fnUntraced(function* (draft: Draft) {
  const { message } = draft
  const note = message.attachments.find(({ kind }) => kind === "voice")
  if (!note) return draft
  const { chat } = yield* (yield* Configuration).current
  if (!chat.voice_transcription)
    return yield* problem("Voice notes are switched off. Type it, or set `voice_transcription = true` in the config.")

  const words = yield* transcribe(chat, note)
  if (chat.voice_show_transcription)
    yield* (yield* Delivery).say(message.at, `🎙 ${words}`, { replyTo: message.id, silent: true, ephemeral: true })
  const text = [message.text, words].filter(Boolean).join("\n\n")
  const attachments = message.attachments.filter((attachment) => attachment !== note)
  return { ...draft, before: "(voice transcribed)", message: { ...message, text, attachments } }
})

/** A reply to a voice note carries its words. */
const hearRepliedTo = Effect.fnUntraced(function* (draft: Draft) {
  const { replyTo } = draft.message
  const note = replyTo?.attachments?.find(({ kind }) => kind === "voice")
  const { chat } = yield* (yield* Configuration).current
  if (!replyTo || !note || !chat.voice_transcription) return draft
  const text = [replyTo.text, yield* transcribe(chat, note)].filter(Boolean).join("\n\n")
  return { ...draft, message: { ...draft.message, replyTo: { ...replyTo, text, attachments: [] } } }
})

/** A voice note becomes the text of its message, so a forwarded one is still a forward. */
export const voice: Feature = Effect.map(Effect.context<Services>(), (services) => ({
  prepare: (draft) => Effect.provide(Effect.flatMap(hear(draft), hearRepliedTo), services),
}))
