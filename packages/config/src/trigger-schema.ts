import { Cron as Croner } from "croner"
import { DateTime, Either, Option, Schema } from "effect"
import * as F from "./fields.ts"

/** How croner must read a schedule: five fields, all of which match. */
export const CRON_OPTIONS = { mode: "5-part", domAndDow: true, sloppyRanges: true } as const

const schedule = F.textThat(
  "five cron fields, such as `0 9 * * 1-5`",
  (pattern) => pattern.split(/\s+/).length === 5 && Either.isRight(Either.try(() => new Croner(pattern, CRON_OPTIONS))),
)

const zone = F.textThat("an IANA time zone, such as `Australia/Melbourne`", (name) =>
  Option.isSome(DateTime.zoneMakeNamed(name)),
)

const size = F.integer(1024, 104_857_600)

const common = {
  id: F.required(F.text, "Its name, unique within its kind."),
  project: F.optional(F.alias, "Where it runs."),
  engine: F.optional(F.engineId, "What it runs with."),
  chat_id: F.optional(F.id, "Where it reports. The main chat by default."),
  permissions: F.optional(F.permissions, "What runs unasked in this run."),
}

export const FetchTable = Schema.Struct({
  type: F.required(F.oneOf("http_get", "http_post", "file_read"), "How to load data before the run."),
  url: F.optional(F.text, "Needed by `http_get` and `http_post`."),
  file_path: F.optional(F.text, "Needed by `file_read`."),
  headers: F.defaulted(F.headers, {}, "The request's headers. `{{env.NAME}}` reads the environment."),
  body: F.optional(F.text, "The request's body."),
  timeout_seconds: F.defaulted(F.integer(1, 60), 15, "How long to wait."),
  max_bytes: F.defaulted(size, 10_485_760, "The most to load."),
  parse_as: F.defaulted(F.oneOf("text", "json", "lines"), "text", "How to read the data. `lines` drops blank ones."),
  store_as: F.defaulted(F.text, "fetch_result", "The template variable that holds it."),
  on_failure: F.defaulted(
    F.oneOf("abort", "run_with_error"),
    "abort",
    "Report and skip, or run with the error as data.",
  ),
})

export const CronTable = Schema.Struct({
  ...common,
  schedule: F.required(schedule, "Minute, hour, day, month, weekday. Day and weekday must both match."),
  timezone: F.optional(zone, "The schedule's zone, in place of `default_timezone`."),
  prompt: F.optional(F.text, "What to run. Fetched data is appended."),
  prompt_template: F.optional(F.text, "A template that wins over `prompt`. One of the two is needed."),
  run_once: F.defaulted(F.flag, false, "Fire once, remembered across restarts."),
  permission_mode: F.optional(F.text, "A Claude Code mode for this run. `permissions` wins over it."),
  fetch: Schema.optionalWith(FetchTable, { exact: true }),
})

export const WebhookTable = Schema.Struct({
  ...common,
  path: F.required(
    F.matching("`/` and then letters, digits or `/_.-`, but not `/health`", /^(?!\/health$)\/[\w/.-]*$/),
    "Its address on the server. It must be unique.",
  ),
  auth: F.defaulted(F.oneOf("bearer", "hmac-sha256", "hmac-sha1", "none"), "bearer", "How a caller proves itself."),
  secret: F.optional(F.secret, "Needed unless `auth` is `none`."),
  event_filter: F.optional(F.text, "Must equal the header `X-GitHub-Event`, else `X-Event-Type`."),
  action: F.defaulted(F.oneOf("agent_run", "file_write", "http_forward", "notify_only"), "agent_run", "What it does."),
  prompt_template: F.optional(F.text, "The prompt. Needed by `agent_run`."),
  file_path: F.optional(F.text, "A template for the file to write. Needed by `file_write`."),
  forward_url: F.optional(F.text, "A template for where to send the payload. Needed by `http_forward`."),
  message_template: F.optional(F.text, "The message. Needed by `notify_only`."),
  on_conflict: F.defaulted(F.oneOf("overwrite", "append_timestamp", "error"), "overwrite", "When `file_path` exists."),
  forward_method: F.defaulted(F.oneOf("POST", "PUT", "PATCH"), "POST", "The forwarded request's method."),
  forward_headers: F.defaulted(F.headers, {}, "Its headers, as templates. `{{env.NAME}}` reads the environment."),
  notify_on_success: F.defaulted(F.flag, false, "Tell the chat after a write or a forward."),
  notify_on_failure: F.defaulted(F.flag, true, "Tell the chat when one fails."),
  accept_multipart: F.defaulted(F.flag, false, "Accept form uploads."),
  file_destination: F.optional(F.text, "A template for where an upload is saved. A temporary folder by default."),
  max_file_size_bytes: F.defaulted(size, 52_428_800, "The largest upload."),
})

const Server = Schema.Struct({
  host: F.defaulted(F.text, "127.0.0.1", "The address to listen on. It opens only when a webhook is defined."),
  port: F.defaulted(F.integer(0, 65_535), 9876, "Its port."),
  rate_limit: F.defaulted(F.integer(1), 60, "Requests a minute, for each webhook and in total."),
  max_body_bytes: F.defaulted(
    size,
    26_214_400,
    "The largest request, not counting an uploaded file. GitHub sends up to 25 MB.",
  ),
})

const tables = <A, I>(table: Schema.Schema<A, I>) =>
  Schema.optionalWith(F.listOf(table, "a list of tables, each headed in double brackets"), {
    exact: true,
    default: () => [],
  })

export const TriggersTable = Schema.Struct({
  enabled: F.defaulted(F.flag, false, "The switch for crons and webhooks."),
  default_timezone: F.optional(zone, "The zone for crons. This machine's by default."),
  allow_unauthenticated_webhooks: F.defaulted(F.flag, false, 'Serve `auth = "none"` beyond loopback.'),
  server: F.section(Server),
  crons: tables(CronTable),
  webhooks: tables(WebhookTable),
})
