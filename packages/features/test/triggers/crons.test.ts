import { writeFile } from "node:fs/promises"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import type { Table } from "@untether/config"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, makeTestBridge, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import { NO_CHAT } from "../../../bridge/src/store/collection.ts"
import { spentCrons } from "../../src/triggers/records.ts"
import { eventually, mockServer, withNetwork } from "../net/mock.ts"

const withCrons = (...crons: ReadonlyArray<Table>) => ({
  permissions: "full",
  triggers: {
    enabled: true,
    default_timezone: "UTC",
    crons: crons.map((cron) => ({ id: "tick", schedule: "* * * * *", prompt: "go", ...cron })),
  },
})

describe("a cron", () => {
  it.scoped("answers beneath its silent announcement, at its time in its zone, and leaves stored sessions alone", () =>
    Effect.gen(function* () {
      const config = withCrons({ schedule: "5 10 * * *", timezone: "Australia/Brisbane" })
      const { chat, ask, command, agent, root, replyTo } = yield* startTestBridge({ config })
      yield* ask("alpha")
      expect((yield* command("/status")).text).toContain("⏰ cron:tick · in 5m 00s")
      expect((yield* command("/ping")).text).toContain("Triggers: 1 cron, 0 webhooks")
      yield* TestClock.adjust("5 minutes")
      const announcement = yield* chat.waitFor("⏰ Scheduled: cron:tick")
      expect(announcement.silent).toBe(true)
      yield* replyTo(announcement, FINAL)
      expect(agent.turns[1]).toMatchObject({ cwd: root, prompt: { text: "go" }, settings: { level: "full" } })
      expect((yield* ask("beta [[history]]")).text).toContain("history: alpha; beta")
    }),
  )

  it.scoped("fires once a minute across restarts, makes up nothing, and with run_once only ever once", () =>
    Effect.gen(function* () {
      const config = withCrons({}, { id: "once", run_once: true, prompt_template: "only{{nothing}}" })
      const { chat, agent, bridge, start, command } = yield* startTestBridge({ config })
      const answered = (count: number) =>
        chat.until(({ messages }) => messages.filter(({ text }) => /^done/.test(text)).length >= count)
      yield* answered(2)
      yield* bridge.crash
      yield* TestClock.adjust("30 seconds")
      const second = yield* start
      expect((yield* command("/status")).text).toBe("Scheduled\n• ⏰ cron:tick · in 30s")
      yield* second.crash
      yield* TestClock.adjust("10 minutes")
      yield* start
      yield* answered(3)
      expect((yield* command("/status")).text).toBe("Scheduled\n• ⏰ cron:tick · in 30s")
      expect(agent.turns.map(({ prompt }) => prompt.text).sort()).toEqual(["go", "go", "only"])
    }),
  )

  it.scoped("that was spent is forgotten once it has left the config", () =>
    Effect.gen(function* () {
      const { chat, bridge, start } = yield* startTestBridge({ config: withCrons({ run_once: true }) })
      yield* chat.waitFor(FINAL)
      yield* bridge.use(Effect.flatMap(spentCrons, (spent) => spent.set(NO_CHAT, "removed", 0)))
      yield* bridge.crash
      const ids = (yield* start).use(Effect.flatMap(spentCrons, (spent) => spent.list(NO_CHAT)))
      yield* eventually(Effect.map(ids, ({ length }) => length < 2))
      expect(yield* ids).toMatchObject([{ key: "tick" }])
    }),
  )

  it.scoped("is paused from its page, and is not spent meanwhile", () =>
    Effect.gen(function* () {
      const others = Array.from({ length: 11 }, (_, id) => ({ id: `yearly${id}`, schedule: "0 0 1 6 *" }))
      const config = withCrons({ schedule: "1,2 * * * *", run_once: true }, ...others)
      const { chat, command, offers, agent } = yield* startTestBridge({ config })
      yield* chat.tap(yield* command("/config"), "Triggers")
      const page = yield* offers(/Pause/)
      expect(page.text).toMatch(/tick · 1,2 \* \* \* \* · never fired.*\nand 2 more/s)
      yield* chat.tap(page, /Pause/)
      const pausedPage = yield* offers(/Resume/)
      yield* TestClock.adjust("1 minute")
      expect((yield* command("/status")).text).toContain("cron:tick · paused")
      expect(agent.turns).toEqual([])
      yield* chat.tap(pausedPage, /Resume/)
      yield* offers(/Pause/)
      yield* TestClock.adjust("1 minute")
      yield* chat.waitFor(FINAL)
      yield* chat.tap(page, /Pause/)
      expect((yield* offers(/Resume/)).text).toContain("fired 0s ago")
    }),
  )

  it.scoped("takes its engine's own word for a mode, and does not run on one that is unknown", () =>
    Effect.gen(function* () {
      const moded = scriptedEngine("moded")
      const config = withCrons(
        { engine: "moded", permission_mode: "careful" },
        { id: "typo", permission_mode: "carful" },
      )
      const { chat, agent } = yield* startTestBridge({
        config,
        engines: [{ ...moded.engine, modes: { careful: "ask" } }],
      })
      yield* chat.waitFor("No engine has the mode carful")
      yield* chat.waitFor(FINAL)
      expect([moded.turns[0]?.settings.level, agent.turns]).toEqual(["ask", []])
    }),
  )
})

describe("a cron's fetch", () => {
  it.scoped("is sent with the environment's values, and its data is untrusted", () =>
    Effect.gen(function* () {
      const { url, seen } = yield* mockServer(() => ({ body: '{"open":["/new"]}' }))
      const request = { type: "http_post", url, body: "k={{env.KEY}}", headers: { "x-key": "{{env.KEY}}" } }
      const config = withCrons({
        prompt_template: "{{bugs.open.0}}",
        fetch: { ...request, parse_as: "json", store_as: "bugs" },
      })
      const { chat, agent } = yield* startTestBridge({ config, setup: { env: { KEY: "k1" } } })
      yield* chat.waitFor(FINAL)
      expect(seen).toMatchObject([{ method: "POST", body: "k=k1", headers: { "x-key": "k1" } }])
      expect(agent.turns[0]).toMatchObject({
        prompt: { text: expect.stringMatching(/^\[.*untrusted.*\]\n\/new$/), literal: true },
        settings: { level: "edits" },
      })
    }).pipe(withNetwork(["127.0.0.1"])),
  )

  it.scoped("reads a file, but none that is denied, and reports or passes on a failure", () =>
    Effect.gen(function* () {
      const { url, seen } = yield* mockServer(() => ({}))
      const file = (id: string, file_path: string, rest = {}) => ({
        id,
        project: "app",
        fetch: { type: "file_read", file_path, ...rest },
      })
      const config = withCrons(
        file("lines", "todo.txt", { parse_as: "lines" }),
        file("json", "todo.txt", { parse_as: "json" }),
        file("denied", ".env"),
        file("folder", "/"),
        { id: "private", fetch: { type: "http_get", url, on_failure: "run_with_error" } },
      )
      const { chat, agent, project, start } = yield* makeTestBridge({ config })
      yield* Effect.promise(() =>
        Promise.all(["todo.txt", ".env"].map((name) => writeFile(join(project, name), "a\n\nb\n"))),
      )
      yield* start
      for (const told of [/cron:json.*not JSON/s, /cron:denied.*denied by the rule/s, /cron:folder.*no file name/s])
        yield* chat.waitFor(told)
      yield* eventually(() => agent.turns.length === 2)
      const prompts = agent.turns.map(({ prompt }) => prompt.text).join()
      expect(prompts).toContain('go\n\n[\n  "a",\n  "b"\n]')
      expect(prompts).toContain("[The fetch failed. `service.test` is a private")
      expect(seen).toEqual([])
    }).pipe(withNetwork([])),
  )
})
