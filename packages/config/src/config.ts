import { Redacted } from "effect"
import type { BotTable, ChatTable } from "./chat-schema.ts"
import type { ConfigFile, ProjectTable } from "./schema.ts"
import { secretsByName } from "./secrets.ts"
import type { CronTable, FetchTable, TriggersTable, WebhookTable } from "./trigger-schema.ts"

/** The active transport's settings. `allow_any_user` is true only when `allowed_user_ids` is empty. */
export type ChatConfig = typeof ChatTable.Type

/** `alias` is spelt as in the file, and both paths are absolute. With `machine` they are that machine's, not expanded. */
export type Project = typeof ProjectTable.Type & { readonly alias: string }

export type Fetch = typeof FetchTable.Type &
  (
    | { readonly type: "http_get" | "http_post"; readonly url: string }
    | { readonly type: "file_read"; readonly file_path: string }
  )

/** At least one of `prompt` and `prompt_template` is there. */
export type Cron = Omit<typeof CronTable.Type, "fetch"> & { readonly fetch?: Fetch | undefined }

/** `secret` is there unless `auth` is `none`. */
export type Webhook = typeof WebhookTable.Type &
  (
    | { readonly action: "agent_run"; readonly prompt_template: string }
    | { readonly action: "file_write"; readonly file_path: string }
    | { readonly action: "http_forward"; readonly forward_url: string }
    | { readonly action: "notify_only"; readonly message_template: string }
  )

export interface Triggers extends Omit<typeof TriggersTable.Type, "crons" | "webhooks"> {
  readonly crons: ReadonlyArray<Cron>
  readonly webhooks: ReadonlyArray<Webhook>
}

/** The config file under its own keys, with every default filled in. Chat and user ids are strings. */
export interface Config extends Omit<typeof ConfigFile.Type, "projects" | "triggers" | "plugins"> {
  readonly chat: ChatConfig
  readonly telegram: typeof BotTable.Type | undefined
  /** The tables of transports other than Telegram, as written. */
  readonly transports: Readonly<Record<string, Readonly<Record<string, unknown>>>>
  /** By lower-case alias. */
  readonly projects: Readonly<Record<string, Project>>
  /** Both spellings merged, as written: each engine decodes its own table. */
  readonly engines: Readonly<Record<string, Readonly<Record<string, unknown>>>>
  readonly triggers: Triggers
  readonly plugins: { readonly enabled: ReadonlyArray<string>; readonly settings: Readonly<Record<string, unknown>> }
}

/** Local services take placeholder keys such as `none`, and hiding those would blank out ordinary words. */
export const SHORTEST_SECRET = 8
/** A header that only says where its secret is kept. */
const TEMPLATE = /^\{\{.*\}\}$/

/** What must appear in no log or message: the secret keys, and headers and free-form values named like them. */
export const secretsOf = ({ telegram, chat, triggers, transports, plugins }: Config): ReadonlyArray<string> => {
  const declared = [telegram?.bot_token, chat.voice_transcription_api_key, ...triggers.webhooks.map((it) => it.secret)]
  const headers = [
    ...triggers.crons.map((it) => it.fetch?.headers),
    ...triggers.webhooks.map((it) => it.forward_headers),
  ]
  const all = [
    ...declared.flatMap((secret) => (secret ? [Redacted.value(secret)] : [])),
    ...secretsByName([transports, plugins.settings, headers]).map((value) => value.replace(/^(Bearer|Basic) +/i, "")),
  ]
  return [...new Set(all)].filter((secret) => secret.length >= SHORTEST_SECRET && !TEMPLATE.test(secret))
}

export const modeOf = ({ chat }: Config): "assistant" | "workspace" | "handoff" => {
  if (chat.session_mode === "stateless") return "handoff"
  return chat.topics.enabled ? "workspace" : "assistant"
}
