import { isAbsolute } from "node:path"
import { Schema } from "effect"
import ipaddr from "ipaddr.js"
import * as F from "./fields.ts"

export const DENY_GLOBS = [
  ...[".git/**", ".env", "**/.env", "**/.env.*", ".envrc", "**/.envrc", "**/*.pem", "**/*.key"],
  ...["**/id_rsa", "**/id_ed25519", "**/.ssh/**", "**/.netrc", "**/.npmrc", "**/.pypirc"],
]

const innerPath = F.textThat(
  "a relative path without `..`",
  (path) => !isAbsolute(path) && !path.startsWith("~") && !path.split("/").includes(".."),
)

const addressRange = F.textThat("an IP address or range", (range) => ipaddr.isValid(range) || ipaddr.isValidCIDR(range))

const Topics = Schema.Struct({
  enabled: F.defaulted(F.flag, false, "Give each forum topic its own project, branch and sessions."),
  scope: F.defaulted(F.oneOf("auto", "main", "projects", "all"), "auto", "The chats whose topics are managed."),
})

const Files = Schema.Struct({
  enabled: F.defaulted(F.flag, false, "The switch for `/file`, uploads and the outbox."),
  auto_put: F.defaulted(F.flag, true, "Save attachments without being asked."),
  auto_put_mode: F.defaulted(F.oneOf("upload", "prompt"), "upload", "`prompt` also runs an attachment's caption."),
  uploads_dir: F.defaulted(innerPath, "incoming", "Where uploads land when no path is given."),
  allowed_user_ids: F.defaulted(F.ids, [], "Who may transfer files. Empty means private chats and group admins."),
  deny_globs: F.defaulted(F.texts, DENY_GLOBS, "Paths never read or written. Your list replaces the default."),
  outbox_enabled: F.defaulted(F.flag, true, "Send the files that the agent leaves in its outbox."),
  outbox_dir: F.defaulted(innerPath, ".untether-outbox", "The outbox, within the run's directory."),
  outbox_max_files: F.defaulted(F.integer(1, 50), 10, "Files sent after one run."),
  outbox_cleanup: F.defaulted(F.flag, true, "Delete each file once it is sent, bar pictures."),
  outbox_notify_skipped: F.defaulted(F.flag, true, "Report what was not sent."),
  outbox_deliver_directories: F.defaulted(F.oneOf("off", "zip"), "off", "`zip` sends each folder as an archive."),
})

/** What any transport's table may hold. */
export const ChatTable = Schema.Struct({
  chat_id: F.required(F.id, "The main chat. It may be a placeholder when all work is in project chats."),
  allowed_user_ids: F.defaulted(F.ids, [], "Who is obeyed. Empty means the owner of a private `chat_id`."),
  allow_any_user: F.defaulted(F.flag, false, "Make an empty `allowed_user_ids` mean everybody."),
  session_mode: F.defaulted(
    F.oneOf("stateless", "chat"),
    "stateless",
    "In `chat`, messages continue the last session.",
  ),
  show_resume_line: F.defaulted(F.flag, true, "Print the resume command under answers."),
  message_overflow: F.defaulted(F.oneOf("split", "trim"), "split", "What becomes of a long answer."),
  forward_coalesce_s: F.defaulted(F.number(0), 1, "Quiet seconds that end a split paste or a burst of forwards."),
  media_group_debounce_s: F.defaulted(F.number(0), 1, "Quiet seconds that end an album."),
  voice_transcription: F.defaulted(F.flag, false, "Accept voice notes."),
  voice_show_transcription: F.defaulted(F.flag, true, "Echo the transcript."),
  voice_max_bytes: F.defaulted(F.integer(1), 10_485_760, "The largest voice note."),
  voice_transcription_model: F.optional(
    F.text,
    "The model named to the service: `gpt-transcribe` at OpenAI, and `gpt-4o-mini-transcribe` elsewhere.",
  ),
  voice_transcription_base_url: F.optional(F.webAddress, "An OpenAI-style endpoint, for voice only."),
  voice_transcription_api_key: F.optional(
    F.secret,
    "Its key. Without one, OpenAI's own endpoint gets `OPENAI_API_KEY`.",
  ),
  voice_transcription_language: F.optional(
    F.lowerCased(F.matching("letters", /^[a-z]{2,3}$/i), "a language code of 2 or 3 letters"),
    "A hint for the service, such as `en`.",
  ),
  voice_transcription_url_allowlist: F.defaulted(
    F.listOf(addressRange, "a list of IP addresses or CIDR ranges"),
    [],
    "Private ranges that the endpoint may resolve to. Loopback needs no entry.",
  ),
  topics: F.section(Topics),
  files: F.section(Files),
})

export const BotTable = Schema.Struct({
  bot_token: F.required(F.secret, "The bot's token, from @BotFather."),
  api_base_url: F.defaulted(F.webAddress, "https://api.telegram.org", "A self-hosted Bot API server, without `/bot`."),
  api_local: F.defaulted(
    F.flag,
    false,
    "That server runs with `--local`, and shares its files' folder with this machine.",
  ),
})

export const TelegramTable = Schema.Struct({ ...BotTable.fields, ...ChatTable.fields })
