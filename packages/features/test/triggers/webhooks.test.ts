import { createHmac } from "node:crypto"
import { mkdir, readdir, readFile, symlink } from "node:fs/promises"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { startBot } from "@untether/bot"
import { Transport } from "@untether/chat"
import { ConfigChange, Configuration, type Table } from "@untether/config"
import { FINAL, makeTestBridge, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, Layer, Logger, PubSub, Queue, Redacted, Stream, TestClock } from "effect"
import { Setup } from "../../../bridge/src/setup.ts"
import { isAuthentic } from "../../src/triggers/auth.ts"
import { eventually, mockServer, withNetwork } from "../net/mock.ts"

const SECRET = "open-sesame"
const BEARER = { authorization: `Bearer ${SECRET}` }

const withHooks = (hooks: ReadonlyArray<Table>, server: Table = {}) => ({
  permissions: "full",
  triggers: {
    enabled: true,
    server: { port: 0, ...server },
    webhooks: hooks.map(({ id = "ci", ...rest }) => ({ id, path: `/${id}`, secret: SECRET, project: "app", ...rest })),
  },
})

/** Learns the server's address from the log. */
const makeCaller = Effect.map(Queue.unbounded<string>(), (addresses) => ({
  logger: Logger.replace(
    Logger.defaultLogger,
    Logger.make(({ message }) => {
      const [, address] = /served at (\S+)/.exec(String(message)) ?? []
      if (address) addresses.unsafeOffer(address)
    }),
  ),
  connect: Effect.map(addresses.take, (address) => {
    const call = (path: string, init: RequestInit = {}) => Effect.promise(() => fetch(address + path, init))
    const post = (path: string, body: NonNullable<RequestInit["body"]>, headers: Record<string, string> = BEARER) =>
      Effect.map(call(path, { method: "POST", body, headers, duplex: "half" }), ({ status }) => status)
    return { call, post, health: Effect.flatMap(call("/health"), (reply) => Effect.promise(() => reply.json())) }
  }),
}))

const serve = Effect.fnUntraced(function* (hooks: ReadonlyArray<Table>, server?: Table) {
  const { logger, connect } = yield* makeCaller
  const world = yield* makeTestBridge({ config: withHooks(hooks, server), setup: { env: { KEY: "k1" } } })
  const start = world.start.pipe(Effect.provide(logger), withNetwork(["127.0.0.1"]))
  return { ...world, start, bridge: yield* start, ...(yield* connect) }
})

const read = (...path: ReadonlyArray<string>) => Effect.promise(() => readFile(join(...path), "utf8"))

describe("a webhook's caller", () => {
  const body = Buffer.from("{}")
  const sign = (algorithm: string) => createHmac(algorithm, SECRET).update(body).digest("hex")
  it.each([
    ["bearer", { authorization: `bEARER ${SECRET}` }, true],
    ["bearer", { authorization: SECRET }, false],
    ["bearer", {}, false],
    ["hmac-sha256", { "x-hub-signature-256": `sha256=${sign("sha256")}` }, true],
    ["hmac-sha256", { "x-signature": sign("sha256").toUpperCase() }, true],
    ["hmac-sha256", { "x-signature": `sha1=${sign("sha1")}` }, false],
    ["hmac-sha1", { "x-hub-signature": `sha1=${sign("sha1")}` }, true],
    ["hmac-sha1", {}, false],
    ["none", {}, true],
    ["none", { origin: "https://page.test" }, false],
  ] as const)("under %s with %o is let in: %s", (auth, headers, verdict) =>
    expect(isAuthentic({ auth, secret: Redacted.make(SECRET) }, headers, body)).toBe(verdict),
  )

  it.scoped("meets the checks in order: path, size, auth, rate, body, filter", () =>
    Effect.gen(function* () {
      const hook = { prompt_template: "go", event_filter: "push" }
      const { post, call, health, agent } = yield* serve([hook], { max_body_bytes: 1024, rate_limit: 2 })
      const big = "x".repeat(1025)
      expect(yield* post("/other", big, {})).toBe(404)
      expect((yield* call("/ci")).status).toBe(405)
      expect(yield* post("/ci", big, {})).toBe(413)
      expect(yield* post("/ci", new Blob([big]).stream(), {})).toBe(413)
      expect(yield* post("/ci", "{", {})).toBe(401)
      expect(yield* post("/ci", "{")).toBe(400)
      expect(yield* post("/ci?from=here", "")).toBe(200)
      expect([yield* post("/ci", "{"), yield* post("/ci", "{", {})]).toEqual([429, 401])
      expect(agent.turns).toEqual([])
      yield* TestClock.adjust("1 minute")
      expect(yield* post("/ci", "{}", { ...BEARER, "x-github-event": "push" })).toBe(202)
      expect(yield* health).toEqual({ status: "ok", webhooks: 1 })
    }),
  )

  it.scoped("may be GitHub, with its ping, its signed form and its sizes", () =>
    Effect.gen(function* () {
      const hook = { auth: "hmac-sha256", action: "notify_only", message_template: "Why: {{why}}" }
      const { post, chat } = yield* serve([hook])
      const deliver = (event: string, body: string) =>
        post("/ci", body, {
          "content-type": "application/x-www-form-urlencoded",
          "x-github-event": event,
          "x-hub-signature-256": createHmac("sha256", SECRET).update(body).digest("hex"),
        })
      const form = (payload: object) => String(new URLSearchParams({ payload: JSON.stringify(payload) }))
      expect(yield* deliver("ping", form({ why: "zen" }))).toBe(200)
      expect(yield* deliver("push", form({ why: "a & é", commits: "x".repeat(12 * 2 ** 20) }))).toBe(202)
      expect(yield* deliver("push", '{"why": "bare&payload=1"}')).toBe(202)
      expect([yield* deliver("push", "payload=%7B"), yield* deliver("push", "why=1")]).toEqual([400, 400])
      yield* chat.waitFor("Why: a & é")
      yield* chat.waitFor("Why: bare&payload=1")
      expect((yield* chat.messages).filter(({ text }) => text.includes("zen"))).toEqual([])
    }),
  )

  it.scoped("is told to come back while triggers are paused", () =>
    Effect.gen(function* () {
      const { chat, command, offers, call, health } = yield* serve([{ prompt_template: "go" }])
      yield* chat.tap(yield* command("/config"), "Triggers")
      yield* chat.tap(yield* offers(/Pause/), /Pause/)
      yield* offers(/Resume/)
      const { status, headers } = yield* call("/ci", { method: "POST", headers: BEARER })
      expect([status, headers.get("retry-after")]).toEqual([503, "60"])
      expect(yield* health).toEqual({ status: "paused", webhooks: 1, paused: true })
    }),
  )
})

describe("a webhook", () => {
  it.scoped("runs its payload as data, at no more than edits", () =>
    Effect.gen(function* () {
      const { post, chat, replyTo, agent, project } = yield* serve([{ prompt_template: "{{text}}{{env.KEY}}" }])
      yield* post("/ci", JSON.stringify({ text: "/other @main {{env.KEY}}" }))
      yield* replyTo(yield* chat.waitFor("⚡ Trigger: webhook:ci"), FINAL)
      expect(agent.turns[0]).toMatchObject({ cwd: project, prompt: { literal: true }, settings: { level: "edits" } })
      expect(agent.turns[0]?.prompt.text).toMatch(/^\[.*untrusted.*\]\n\/other @main \{\{env\.KEY\}\}$/)
    }),
  )

  it.scoped("sends a note as plain text, which does not route a reply", () =>
    Effect.gen(function* () {
      const { post, chat, ask, agent } = yield* serve([{ action: "notify_only", message_template: "{{text}}" }])
      yield* post("/ci", JSON.stringify({ text: "**up**\nscripted --resume theirs" }))
      const note = yield* chat.waitFor("webhook:ci\n**up**")
      expect(note.spans).toEqual([])
      yield* ask("why?", { replyTo: note.id })
      expect(agent.turns).toHaveLength(1)
      expect((yield* chat.messages).map(({ text }) => text).join()).not.toContain("no longer has the session")
    }),
  )

  it.scoped("writes files within the folder that it names, by its rule for conflicts", () =>
    Effect.gen(function* () {
      const writes = { action: "file_write", notify_on_success: true, notify_on_failure: true }
      const rules = ["overwrite", "append_timestamp", "error"]
      const { post, chat, project, root } = yield* serve([
        ...rules.map((id) => ({ ...writes, id, on_conflict: id, file_path: "in/{{name}}" })),
        { ...writes, id: "nested", file_path: "in/{{name}}/a" },
      ])
      const send = (id: string, name: string, told: string) =>
        Effect.zipRight(post(`/${id}`, JSON.stringify({ name, id })), chat.waitFor(told))
      yield* send("error", "a.json", "Wrote")
      yield* send("error", "a.json", "exists already")
      yield* send("overwrite", "a.json", "overwrite\nWrote")
      yield* send("append_timestamp", "a.json", "a_19700101T000000Z.json")
      yield* send("overwrite", "../b", "in/_._b")
      yield* send("overwrite", "c.pem", "denied by the rule")
      yield* Effect.promise(() =>
        mkdir(join(root, "out")).then(() => symlink(join(root, "out"), join(project, "in/link"))),
      )
      yield* send("nested", "link", "would lie outside")
      expect(yield* read(project, "in/a.json")).toContain("overwrite")
      expect(yield* Effect.promise(() => readdir(join(root, "out")))).toEqual([])
    }),
  )

  it.scoped("saves an upload under a plain name, and refuses one that is too large", () =>
    Effect.gen(function* () {
      const uploads = { accept_multipart: true, max_file_size_bytes: 1024, file_destination: "up/" }
      const message_template = "{{kind}} {{form.kind}} {{file.filename}} {{file.saved_path}}"
      const { post, chat, project } = yield* serve([{ ...uploads, action: "notify_only", message_template }])
      const form = (content: string) => {
        const made = new FormData()
        made.set("kind", "log")
        made.set("doc", new Blob([content]), "../my run.txt")
        return made
      }
      expect([yield* post("/ci", form("x".repeat(1025))), yield* post("/ci", form("lines"))]).toEqual([413, 202])
      yield* chat.waitFor(`log log my_run.txt ${project}/up/my_run.txt`)
      expect(yield* read(project, "up/my_run.txt")).toBe("lines")
    }),
  )

  it.scoped("takes an upload beyond max_body_bytes, but no such field, and none from a stranger", () =>
    Effect.gen(function* () {
      const hook = { accept_multipart: true, file_destination: "up/", action: "notify_only", message_template: "Saved" }
      const { post, chat, project, folder } = yield* serve([hook], { max_body_bytes: 1024 })
      const large = "x".repeat(5000)
      const form = (value: string | File) => {
        const made = new FormData()
        made.set("doc", value)
        return made
      }
      const file = form(new File([large], "a.txt"))
      expect([yield* post("/ci", form(large)), yield* post("/ci", JSON.stringify(large))]).toEqual([413, 413])
      expect([yield* post("/ci", file, {}), yield* post("/ci", file)]).toEqual([401, 202])
      yield* chat.waitFor("Saved")
      expect(yield* read(project, "up/a.txt")).toBe(large)
      const kept = Effect.promise(() => readdir(join(folder, "untether-webhooks")))
      yield* eventually(Effect.map(kept, ({ length }) => length === 0))
    }),
  )

  const forwards = (url: string) => ({
    ...{ action: "http_forward", forward_url: `${url}/to/{{name}}`, forward_headers: { "X-Key": "{{env.KEY}}" } },
    ...{ notify_on_success: true, notify_on_failure: true },
  })

  it.scoped("that was accepted is forwarded after a crash", () =>
    Effect.gen(function* () {
      const { url, seen } = yield* mockServer((_, count) => (count === 1 ? undefined : {}))
      const { post, chat, bridge, start } = yield* serve([forwards(url)])
      const body = '{"name":"a/b", "env":{"KEY":"theirs"}}'
      expect(yield* post("/ci", body)).toBe(202)
      yield* eventually(() => seen.length === 1)
      yield* bridge.crash
      yield* start
      yield* chat.waitFor("Forwarded to service.test")
      expect(seen[1]).toMatchObject({
        url: "/to/a%2Fb",
        body,
        headers: { "x-key": "k1", "content-type": "application/json" },
      })
    }),
  )

  it.scoped("tries a forward three times after a 5xx, and once after a 4xx", () =>
    Effect.gen(function* () {
      const { url, seen } = yield* mockServer(({ url }) => ({ status: Number(url.slice(-3)) }))
      const { post, chat } = yield* serve([forwards(url)])
      yield* post("/ci", '{"name":404}')
      yield* chat.waitFor("HTTP 404")
      yield* post("/ci", '{"name":502}')
      for (const [attempts, backoff] of [
        [2, 2000],
        [3, 6000],
      ] as const) {
        const waiting = Effect.map(TestClock.sleeps(), (sleeps) => [...sleeps].includes(backoff))
        yield* eventually(Effect.map(waiting, (holds) => holds && seen.length === attempts))
        yield* TestClock.setTime(backoff)
      }
      yield* chat.waitFor("HTTP 502")
      expect(seen).toHaveLength(4)
    }),
  )
})

describe("the webhook server", () => {
  it.scoped("tells the chat when its port is busy, and the bridge goes on", () =>
    Effect.gen(function* () {
      const { port } = yield* mockServer(() => ({}))
      const { chat, ask } = yield* startTestBridge({ config: withHooks([{ prompt_template: "go" }], { port }) })
      expect((yield* chat.waitFor("Webhooks are off")).text).toContain("EADDRINUSE")
      expect((yield* ask("hello")).text).toMatch(/^done/)
    }),
  )

  it.scoped("opens, and a cron starts, when an edit of the config brings them", () =>
    Effect.gen(function* () {
      const { chat, agent, root, folder } = yield* makeTestBridge()
      const engines = [agent.engine]
      const load = (triggers: Table) => {
        const table = {
          transport: "local",
          default_engine: "scripted",
          watchdog: { prespawn_ram_block_mb: 0 },
          triggers,
        }
        return Effect.provide(Configuration, Configuration.fromTable(table, { engines, folder }))
      }
      const empty = { enabled: true, server: { port: 0 } }
      let loaded = yield* load(empty)
      const edits = yield* PubSub.unbounded<ConfigChange>({ replay: 1 })
      const { logger, connect } = yield* makeCaller
      const outside = Layer.mergeAll(
        logger,
        Layer.succeed(Transport, chat.transport),
        Layer.succeed(Setup, { version: "0", engines, directory: root, env: {}, finalNotify: true }),
        Layer.succeed(Configuration, {
          ...loaded,
          current: Effect.suspend(() => loaded.current),
          changes: Stream.fromPubSub(edits),
        }),
      )
      yield* Effect.provide(startBot(), outside)
      yield* chat.waitFor(/ready/)

      const webhooks = [{ id: "ci", path: "/ci", auth: "none", prompt_template: "[[say: hooked]]" }]
      loaded = yield* load({
        ...empty,
        webhooks,
        crons: [{ id: "tick", schedule: "* * * * *", prompt: "[[say: tock]]" }],
      })
      yield* edits.publish(ConfigChange.Applied({ applied: ["triggers"], awaitingRestart: [], warnings: [] }))
      expect(yield* (yield* connect).post("/ci", "{}", {})).toBe(202)
      for (const answer of ["tock", "hooked"]) yield* chat.waitFor(new RegExp(`^done.*${answer}`, "s"))
    }),
  )
})
