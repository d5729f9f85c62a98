import { Schema } from "effect"

const maybe = <A, I>(schema: Schema.Schema<A, I>) => Schema.optionalWith(schema, { nullable: true })
const mapOf = <A, I>(value: Schema.Schema<A, I>) => Schema.Record({ key: Schema.String, value: Schema.NullOr(value) })
const text = maybe(Schema.String)
const flag = maybe(Schema.Boolean)
const figure = maybe(Schema.Finite)
const whole = maybe(Schema.Int)

const Sessions = maybe(mapOf(Schema.Struct({ resume: text })))

export const Overrides = Schema.Struct({
  model: text,
  reasoning: text,
  permission_mode: text,
  ask_questions: flag,
  diff_preview: flag,
  show_api_cost: flag,
  show_subscription_usage: flag,
  show_resume_line: flag,
  budget_enabled: flag,
  budget_auto_cancel: flag,
  loop_enabled: flag,
})

export const Preferences = Schema.Struct({
  default_engine: text,
  trigger_mode: text,
  engine_overrides: maybe(mapOf(Overrides)),
})

/** What Python untether and takopi keep beside their config. Any field may be absent or null. */
export const FILES = {
  "session_quarantine.json": Schema.Record({ key: Schema.String, value: Schema.Unknown }),
  "telegram_chat_sessions_state.json": Schema.Struct({ chats: maybe(mapOf(Schema.Struct({ sessions: Sessions }))) }),
  "telegram_topics_state.json": Schema.Struct({
    threads: maybe(
      mapOf(
        Schema.Struct({
          ...Preferences.fields,
          context: maybe(Schema.Struct({ project: text, branch: text })),
          topic_title: text,
          sessions: Sessions,
        }),
      ),
    ),
  }),
  "telegram_chat_prefs_state.json": Schema.Struct({
    chats: maybe(mapOf(Schema.Struct({ ...Preferences.fields, context_project: text, context_branch: text }))),
  }),
  "stats.json": Schema.Struct({
    engines: maybe(
      mapOf(
        mapOf(
          Schema.Struct({
            run_count: whole,
            action_count: whole,
            duration_ms: figure,
            last_run_ts: figure,
            triggered_count: whole,
          }),
        ),
      ),
    ),
  }),
  "last_update_id.json": Schema.Struct({ last_update_id: whole }),
  // However its time is written, a cron that is listed must stay spent.
  "run_once_fired.json": Schema.Struct({ fired: maybe(mapOf(Schema.Unknown)) }),
  "triggers_history.json": Schema.Struct({ triggers: maybe(mapOf(Schema.Number)) }),
  "active_progress.json": mapOf(Schema.Struct({ chat_id: whole, message_id: whole })),
  "active_loops.json": Schema.Struct({ entries: maybe(Schema.Array(Schema.Unknown)) }),
}

/** The entries that hold something. */
export const entries = <A>(map: Readonly<Record<string, A | null>> | undefined): ReadonlyArray<readonly [string, A]> =>
  Object.entries(map ?? {}).flatMap(([key, value]) => (value === null ? [] : [[key, value] as const]))
