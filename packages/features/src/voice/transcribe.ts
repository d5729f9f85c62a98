import { downloadWhole, problem, Setup } from "@untether/bridge/api"
import type { Attachment } from "@untether/chat"
import {
  type ChatConfig,
  hostOf,
  isOpenAi,
  LOOPBACK,
  namesLoopback,
  voiceModel,
  voiceModelNotice,
} from "@untether/config"
import { Effect, Redacted, Schema } from "effect"
import { type RequestFailed, request } from "../net/request.ts"

const OPENAI = "https://api.openai.com/v1"
const TIMEOUT = "2 minutes"
const REPLY_BYTES = 2 ** 22

const Transcript = Schema.parseJson(Schema.Struct({ text: Schema.Trim }))

/** Services go by the extension, and do not know Telegram's `.oga`. */
const EXTENSIONS = Object.entries({ mp3: /mpeg|mp3/, m4a: /mp4|m4a/, wav: /wav/, webm: /webm/, flac: /flac/ })

const encodeForm = async (chat: ChatConfig, audio: Uint8Array<ArrayBuffer>, type = "audio/ogg") => {
  const extension = EXTENSIONS.find(([, pattern]) => pattern.test(type))?.[0] ?? "ogg"
  const form = new FormData()
  const [model, language] = [voiceModel(chat), chat.voice_transcription_language]
  form.set("model", model)
  if (language) form.set(model.startsWith("gpt-transcribe") ? "languages[]" : "language", language)
  form.set("file", new Blob([audio], { type }), `voice.${extension}`)
  const encoded = new Response(form)
  return { headers: Object.fromEntries(encoded.headers), body: new Uint8Array(await encoded.arrayBuffer()) }
}

const remedy = (chat: ChatConfig, { reason, status, transient }: RequestFailed) => {
  if (reason === "forbidden") return "If it is yours, add it to `voice_transcription_url_allowlist`."
  if (status === 401 || status === 403) return "Check `voice_transcription_api_key`."
  if (transient || status === 429) return "Send it again, or type it."
  const notice = voiceModelNotice(chat)
  if (notice) return `\`voice_transcription_model\` ${notice}`
  return "Check `voice_transcription_base_url` and `voice_transcription_model`."
}

/** The words of a voice note, from an OpenAI-style endpoint. One that the user names may need no key. */
export const transcribe = Effect.fnUntraced(function* (chat: ChatConfig, note: Attachment) {
  const { voice_transcription_api_key: ownKey, voice_transcription_base_url: base = OPENAI } = chat
  // The environment's key is OpenAI's, so no other service is shown it.
  const inherited = isOpenAi(chat) ? (yield* Setup).env.OPENAI_API_KEY?.trim() : undefined
  const key = ownKey ? Redacted.value(ownKey) : inherited
  if (!key && isOpenAi(chat))
    return yield* problem("Voice notes need a key. Set `voice_transcription_api_key`, or `OPENAI_API_KEY`.")
  const url = new URL(base)
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/audio/transcriptions`

  const audio = yield* downloadWhole(note, chat.voice_max_bytes)
  const { headers, body } = yield* Effect.promise(() => encodeForm(chat, audio, note.mimeType))
  const reply = yield* request({
    url: url.href,
    method: "POST",
    headers: key ? { ...headers, authorization: `Bearer ${key}` } : headers,
    body,
    timeout: TIMEOUT,
    mostBytes: REPLY_BYTES,
    allowed: [...chat.voice_transcription_url_allowlist, ...(namesLoopback(hostOf(url)) ? LOOPBACK : [])],
  }).pipe(
    Effect.mapError((error) => problem(`That voice note was not transcribed. ${error.message} ${remedy(chat, error)}`)),
  )

  const { text } = yield* Effect.mapError(Schema.decode(Transcript)(reply.toString()), () =>
    problem(`\`${url.host}\` did not answer with a transcript. Check \`voice_transcription_base_url\`.`),
  )
  return text || (yield* problem("No words were heard in that voice note. Send it again, or type it."))
})
