import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import {
  ANY_DIRECTORY,
  Bot,
  ChoiceStore,
  type Choices,
  collection,
  Database,
  Delivery,
  type Feature,
  History,
  Inbox,
  NO_CHAT,
  type Owner,
  type Services,
  SessionStore,
} from "@untether/bridge/api"
import { type Address, counted, rich, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Clock, Duration, Effect, Schema } from "effect"
import { spentCrons, triggerFirings } from "../triggers/records.ts"
import { choicesFrom } from "./choices.ts"
import { entries, FILES } from "./files.ts"
import { salvage } from "./salvage.ts"

const QUARANTINE = Duration.days(7)
const isMark = Schema.is(Schema.Struct({ ts: Schema.Number }))

const tell = Effect.fnUntraced(function* (text: string) {
  const { chat } = yield* (yield* Configuration).current
  yield* (yield* Delivery).say({ chat: chat.chat_id }, sentence(`⚠️ ${text}`))
})

const MOST_NAMED = 5

const importedWithout = (file: string, keys: ReadonlyArray<string>) => {
  const named = keys.slice(0, MOST_NAMED).map((key) => `\`${key}\``)
  return `\`${file}\` was imported, bar ${counted(keys.length, "value")} of the wrong type, such as ${named.join(", ")}.`
}

/** What was chosen here since, if anything, stays. */
const addChoices = (scope: Address, imported: Choices) =>
  Effect.flatMap(ChoiceStore, (choices) => choices.update(scope, (now) => ({ ...imported, ...now })))

/** Takes in the Python bridges' state files, each once, and leaves them as they are. */
export const importPythonState = Effect.gen(function* () {
  const fs = yield* FileSystem
  const { folder } = yield* Configuration
  const { transaction } = yield* Database
  const sessions = yield* SessionStore
  const done = yield* collection("imported", Schema.Boolean)
  const present = yield* Effect.orElseSucceed(fs.readDirectory(folder), (): Array<string> => [])
  const now = yield* Clock.currentTimeMillis

  const read = <Name extends keyof typeof FILES>(name: Name) => {
    const schema: Schema.Schema.AnyNoContext = FILES[name]
    return Effect.flatMap(fs.readFileString(join(folder, name)), (text) =>
      salvage<(typeof FILES)[Name]["Type"], unknown>(schema, text),
    )
  }

  const from = <Name extends keyof typeof FILES>(
    name: Name,
    take: (state: (typeof FILES)[Name]["Type"]) => Effect.Effect<unknown, never, Services>,
  ) =>
    Effect.gen(function* () {
      if (!present.includes(name) || (yield* done.get(NO_CHAT, name))) return
      const { state, leftOut } = yield* read(name)
      const report = leftOut.length > 0 ? tell(importedWithout(join(folder, name), leftOut)) : Effect.void
      yield* transaction(Effect.all([take(state), done.set(NO_CHAT, name, true), report]))
    }).pipe(
      Effect.catchAll((error) => {
        const why = error._tag === "ParseError" ? "it is not a valid JSON object" : "it could not be read"
        return tell(`\`${join(folder, name)}\` was not imported, as ${why}. Mend it or move it away, then /restart.`)
      }),
    )

  /** Read when it is needed, as a file of sessions may be mended and imported at a later start. */
  const isQuarantined = yield* read("session_quarantine.json").pipe(
    Effect.map(({ state }) => (session: string) => {
      const mark = state[session]
      return isMark(mark) && now - mark.ts * 1000 < Duration.toMillis(QUARANTINE)
    }),
    Effect.orElseSucceed(() => () => false),
    Effect.cached,
  )

  const addSessions = (owner: Owner, stored: Parameters<typeof entries<{ readonly resume?: string | undefined }>>[0]) =>
    Effect.forEach(entries(stored), ([engine, { resume }]) =>
      Effect.flatMap(isQuarantined, (barred) =>
        resume && !barred(`${engine}:${resume}`)
          ? sessions.set({ ...owner, engine, directory: ANY_DIRECTORY }, resume)
          : Effect.void,
      ),
    )

  // It holds nothing to keep, but is reported like the rest if it cannot be read.
  yield* from("session_quarantine.json", () => Effect.void)
  yield* from("telegram_chat_sessions_state.json", ({ chats }) =>
    Effect.forEach(entries(chats), ([key, state]) => {
      const [chat = "", who] = key.split(":")
      return addSessions({ chat, owner: who === "chat" ? "chat" : `sender:${who}` }, state.sessions)
    }),
  )
  yield* from("telegram_topics_state.json", ({ threads }) =>
    Effect.forEach(entries(threads), ([key, state]) => {
      const [chat = "", topic] = key.split(":")
      const choices = { ...choicesFrom(state, state.context), title: state.topic_title }
      return Effect.zipRight(
        addChoices({ chat, topic }, choices),
        addSessions({ chat, owner: `topic:${topic}` }, state.sessions),
      )
    }),
  )
  yield* from("telegram_chat_prefs_state.json", ({ chats }) =>
    Effect.forEach(entries(chats), ([chat, state]) =>
      addChoices({ chat }, choicesFrom(state, { project: state.context_project, branch: state.context_branch })),
    ),
  )
  yield* from(
    "stats.json",
    Effect.fnUntraced(function* ({ engines }) {
      for (const [engine, days] of entries(engines))
        for (const [
          day,
          { run_count = 0, action_count = 0, duration_ms = 0, last_run_ts = 0, triggered_count = 0 },
        ] of entries(days))
          yield* (yield* History).addTotals(day, {
            ...{
              engine,
              runs: run_count,
              triggered: triggered_count,
              actions: action_count,
              durationMs: Math.round(duration_ms),
            },
            ...{ costUsd: 0, inputTokens: 0, outputTokens: 0, lastAt: Math.round(last_run_ts * 1000) },
          })
    }),
  )
  yield* from(
    "last_update_id.json",
    Effect.fnUntraced(function* ({ last_update_id: last }) {
      const [inbox, { id }] = [yield* Inbox, yield* Bot]
      if (last !== undefined && (yield* inbox.cursor(id)) === undefined)
        yield* inbox.accept(id, { updates: [], cursor: String(last + 1) })
    }),
  )
  yield* from(
    "run_once_fired.json",
    Effect.fnUntraced(function* ({ fired }) {
      for (const [id, when] of Object.entries(fired ?? {}))
        yield* (yield* spentCrons).set(NO_CHAT, id, Date.parse(String(when)) || now)
    }),
  )
  yield* from(
    "triggers_history.json",
    Effect.fnUntraced(function* ({ triggers }) {
      for (const [id, seconds] of entries(triggers))
        yield* (yield* triggerFirings).set(NO_CHAT, id, Math.round(seconds * 1000))
    }),
  )
  yield* from(
    "active_progress.json",
    Effect.fnUntraced(function* (messages) {
      const body = rich("interrupted\n\nThe bridge stopped while this was running. Send a message to go on.")
      for (const [, { chat_id, message_id }] of entries(messages))
        if (chat_id && message_id) yield* (yield* Delivery).revise(String(chat_id), String(message_id), { body })
    }),
  )
  yield* from("active_loops.json", ({ entries: loops = [] }) =>
    loops.length > 0
      ? tell("Loops that Python untether was running were not carried over. Ask the agent to set them up again.")
      : Effect.void,
  )
})

/** Their state holds Telegram's ids, which mean nothing on another transport. */
export const pythonState: Feature = Effect.gen(function* () {
  if ((yield* (yield* Configuration).current).transport === "telegram") yield* importPythonState
  return {}
})
