import type { ChatConfig } from "./config.ts"

type Voice = Pick<ChatConfig, "voice_transcription_base_url" | "voice_transcription_model">

const AT_OPENAI = "gpt-transcribe"
/** Services that copy OpenAI's interface know the older name. */
const ELSEWHERE = "gpt-4o-mini-transcribe"
const RETIRED = /^(whisper-1$|gpt-4o(-mini)?-transcribe)/

export const isOpenAi = ({ voice_transcription_base_url: url }: Voice) =>
  url === undefined || new URL(url).hostname === "api.openai.com"

export const voiceModel = (chat: Voice): string =>
  chat.voice_transcription_model ?? (isOpenAi(chat) ? AT_OPENAI : ELSEWHERE)

/** What to say after the key's name, if it names a model that OpenAI has set a last day for. */
export const voiceModelNotice = (chat: Voice): string | undefined =>
  isOpenAi(chat) && RETIRED.test(voiceModel(chat))
    ? `is \`${voiceModel(chat)}\`, which OpenAI does not serve from 26 February 2027. Remove the key, to use \`${AT_OPENAI}\`.`
    : undefined
