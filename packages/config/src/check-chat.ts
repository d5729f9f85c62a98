import { Either } from "effect"
import { BotTable, ChatTable } from "./chat-schema.ts"
import type { ChatConfig, Config } from "./config.ts"
import { type Checked, check, type Fault, unless } from "./faults.ts"
import { TELEGRAM, TOPICS_MODE } from "./layering.ts"
import { isTable, type KeyPath, merged, type Table, valueAt } from "./table.ts"

const defaultsOf = (transport: string): Table => {
  if (transport === "telegram") return {}
  if (transport !== "local") return { chat_id: "1" }
  // The page sends a long paste whole, and a task together with its files.
  const whole = { forward_coalesce_s: 0, files: { enabled: true, auto_put_mode: "prompt" } }
  return { chat_id: "1", session_mode: "chat", show_resume_line: false, ...whole }
}

/** Telegram's ids are integers, so a name such as `@me` would never match anyone. */
export const nonNumeric = (key: KeyPath, ...ids: ReadonlyArray<string | undefined>): ReadonlyArray<Fault> =>
  ids.every((id) => id === undefined || /^-?\d+$/.test(id))
    ? []
    : [{ key, says: "must be numeric. `untether chat-id` shows the ids of a chat and its sender." }]

const telegramFaults = (table: Table, chat: ChatConfig): ReadonlyArray<Fault> => [
  ...nonNumeric([...TELEGRAM, "chat_id"], chat.chat_id),
  ...nonNumeric([...TELEGRAM, "allowed_user_ids"], ...chat.allowed_user_ids),
  ...nonNumeric([...TELEGRAM, "files", "allowed_user_ids"], ...chat.files.allowed_user_ids),
  ...(valueAt(table, TOPICS_MODE) === undefined
    ? []
    : [{ key: TOPICS_MODE, says: "must be `multi_project_chat` or `per_project_chat`. Better, set `scope` instead." }]),
]

const withAllowList = (chat: ChatConfig, at: KeyPath): Checked<ChatConfig> => {
  if (chat.allowed_user_ids.length > 0) return Either.right({ ...chat, allow_any_user: false })
  if (chat.allow_any_user) return Either.right(chat)
  if (!chat.chat_id.startsWith("-")) return Either.right({ ...chat, allowed_user_ids: [chat.chat_id] })
  const says = "must list who is obeyed, because `chat_id` is a group. `untether chat-id` shows your user id."
  return Either.left([{ key: [...at, "allowed_user_ids"], says, incomplete: true }])
}

export const checkChat = (table: Table, transport: string): Checked<ChatConfig> => {
  const at = ["transports", transport]
  const given = valueAt(table, at) ?? {}
  return check(ChatTable, isTable(given) ? merged(defaultsOf(transport), given) : given, at).pipe(
    Either.flatMap((chat) => unless(transport === "telegram" ? telegramFaults(table, chat) : [], chat)),
    Either.flatMap((chat) => withAllowList(chat, at)),
  )
}

export const checkBot = (table: Table): Checked<Config["telegram"]> =>
  Either.map(check(BotTable, valueAt(table, TELEGRAM) ?? {}, TELEGRAM), (bot) => ({
    ...bot,
    api_base_url: bot.api_base_url.replace(/\/+$/, ""),
  }))
