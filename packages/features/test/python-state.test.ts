import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { makeTestBridge } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { Bot } from "../../bridge/src/setup.ts"
import { Inbox } from "../../bridge/src/store/inbox.ts"
import { importPythonState } from "../src/python-state/index.ts"

const switching = Effect.fnUntraced(function* (files: Record<string, unknown>) {
  const claude = scriptedEngine("claude")
  const world = yield* makeTestBridge({
    engines: [claude.engine],
    config: { default_engine: "claude" },
    chat: { chat_id: -5, allowed_user_ids: [1], topics: { enabled: true } },
    features: [Effect.as(importPythonState, {})],
  })
  for (const id of ["old", "bad"]) claude.sessions.set(id, { cwd: world.project, prompts: [id], updatedAt: 0 })
  for (const [name, state] of Object.entries(files))
    writeFileSync(join(world.folder, name), typeof state === "string" ? state : `\uFEFF${JSON.stringify(state)}`)
  return { ...world, claude, bridge: yield* world.start }
})

const sessions = (resume: string) => ({ sessions: { claude: { resume }, codex: null } })

describe("the Python bridges' state", () => {
  it.scoped("brings sessions, bar those in quarantine, once", () =>
    Effect.gen(function* () {
      const { ask, command, bridge, start } = yield* switching({
        "telegram_chat_sessions_state.json": {
          version: 1,
          cwd: "/srv",
          chats: { "1:chat": sessions("old"), "-5:1": sessions("bad") },
        },
        "session_quarantine.json": { "claude:bad": { reason: "empty", ts: 0 } },
      })
      expect((yield* ask("new [[history]]")).text).toContain("history: old; new")
      expect((yield* ask("new [[history]]", { chat: "-5" })).text).toContain("history: new")
      yield* command("/new")
      yield* bridge.crash
      yield* start
      expect((yield* ask("newer [[history]]")).text).toContain("history: newer")
    }),
  )

  it.scoped("brings topics' bindings and each engine's choices, under their present names", () =>
    Effect.gen(function* () {
      const overrides = { claude: { model: "opus", permission_mode: "auto", diff_preview: true, reasoning: null } }
      const { ask, command, claude } = yield* switching({
        "telegram_topics_state.json": {
          threads: { "-5:7": { context: { project: "App", branch: null }, ...sessions("old"), trigger_mode: "all" } },
        },
        "telegram_chat_prefs_state.json": {
          chats: { "-5": { trigger_mode: "mentions", engine_overrides: overrides, unknown: 1 } },
        },
      })
      expect((yield* ask("new [[history]]", { chat: "-5", topic: "7" })).text).toMatch(
        /history: old; new[\s\S]*dir: app \| opus · plan-auto/,
      )
      expect(claude.turns[0]?.settings.askEdits).toBe(true)
      expect((yield* command("/listen", { chat: "-5" })).text).toContain("Listen: mentions (chat)")
    }),
  )

  it.scoped("brings statistics and the polling offset, and tells of loops", () =>
    Effect.gen(function* () {
      const { chat, command, bridge } = yield* switching({
        "stats.json": {
          engines: {
            pi: { "2026-03-01": { run_count: 3, action_count: 12, duration_ms: 90_000, triggered_count: 1 } },
          },
        },
        "last_update_id.json": { last_update_id: -1 },
        "active_loops.json": { entries: [{}] },
        "triggers_history.json": { triggers: { nightly: 1.5 } },
        "active_progress.json": { any: { chat_id: 1, message_id: 42 } },
      })
      expect(yield* bridge.use(Effect.flatMap(Effect.all([Inbox, Bot]), ([inbox, { id }]) => inbox.cursor(id)))).toBe(
        "0",
      )
      expect((yield* command("/stats all")).text).toContain("pi: 3 runs · 12 actions · 1m 30s\n2 manual · 1 triggered")
      yield* chat.waitFor("were not carried over")
    }),
  )

  it.scoped("loses only the values that are odd, and names them", () =>
    Effect.gen(function* () {
      const { chat, ask, command } = yield* switching({
        "telegram_chat_sessions_state.json": { chats: { "2:chat": "old", "1:chat": sessions("old") } },
        "telegram_chat_prefs_state.json": {
          chats: { 1: { engine_overrides: { claude: { model: "opus", diff_preview: "yes" } } } },
        },
        "stats.json": { engines: { pi: { "2026-03-01": { run_count: 3, action_count: "x", duration_ms: 1000.5 } } } },
      })
      yield* chat.waitFor('bar 1 value of the wrong type, such as chats."2:chat".')
      yield* chat.waitFor("such as chats.1.engine_overrides.claude.diff_preview.")
      expect((yield* ask("new [[history]]")).text).toMatch(/history: old; new[\s\S]*opus/)
      expect((yield* command("/stats all")).text).toContain("pi: 3 runs · 0 actions · 1s")
    }),
  )

  it.scoped("keeps a session in quarantine out of a file that is mended later", () =>
    Effect.gen(function* () {
      const name = "telegram_chat_sessions_state.json"
      const { ask, folder, bridge, start } = yield* switching({
        [name]: "{",
        "session_quarantine.json": { "claude:bad": { ts: 0 } },
      })
      yield* bridge.crash
      writeFileSync(join(folder, name), JSON.stringify({ chats: { "1:chat": sessions("bad") } }))
      yield* start
      expect((yield* ask("new [[history]]")).text).toContain("history: new")
    }),
  )

  it.scoped("that cannot be read is reported and left intact", () =>
    Effect.gen(function* () {
      const { chat, folder } = yield* switching({ "telegram_topics_state.json": "", "stats.json": '{"engines": ' })
      expect((yield* chat.waitFor("was not imported")).text).toMatch(/stats\.json .* not a valid JSON object/)
      expect(readFileSync(join(folder, "stats.json"), "utf8")).toBe('{"engines": ')
    }),
  )
})
