import { describe, expect, it } from "@effect/vitest"
import { Refused } from "@untether/chat"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { makeRepository, makeTestBridge, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect } from "effect"

const GROUP = { chat: "-5" }
const forum = {
  chat: { chat_id: -5, allowed_user_ids: [1, 2], topics: { enabled: true } },
  memory: { admins: ["1"] },
  config: (root: string) => ({ projects: { Shop: { path: root } } }),
}
const models = () =>
  Effect.succeed([
    { id: "big", name: "Big", reasoning: ["low", "high"], isDefault: true },
    { id: `small-${"x".repeat(80)}`, name: "Small", reasoning: [] },
  ])

describe("start-up", () => {
  it.scoped("greets with the set-up and its warnings, and publishes the menu", () =>
    Effect.gen(function* () {
      const absent = { ...scriptedEngine("absent").engine, binary: "no-such-program" }
      const { chat } = yield* startTestBridge({ ...forum, engines: [absent], warnings: ["A plugin is broken."] })
      const { text } = yield* chat.waitFor("is ready")
      for (const part of [
        "engines: scripted",
        "not installed: absent",
        "mode: workspace",
        "projects: app, Shop",
        "topics: main",
        "A plugin is broken.",
      ])
        expect(text).toContain(part)
      const names = (yield* chat.until(({ menu }) => menu.length > 0 && menu)).map(({ name }) => name)
      expect(names).toEqual(expect.arrayContaining(["cancel", "model", "scripted", "shop"]))
      for (const hidden of ["absent", "trigger", "ask"]) expect(names).not.toContain(hidden)
    }),
  )

  it.scoped("fails, naming the fix, without its default engine or with topics that cannot work", () =>
    Effect.gen(function* () {
      const absent = { ...scriptedEngine("absent").engine, binary: "no-such-program", install: "npm i -g absent" }
      const noEngine = yield* makeTestBridge({ engines: [absent], config: { default_engine: "absent" } })
      expect((yield* Effect.flip(noEngine.start)).message).toContain("npm i -g absent")
      const noChats = yield* makeTestBridge({ chat: { topics: { enabled: true, scope: "projects" } } })
      expect((yield* Effect.flip(noChats.start)).message).toContain("no project has a `chat_id`")
    }),
  )
})

describe("an engine with a mistyped permission level", () => {
  it.scoped("does not run at the general one", () =>
    Effect.gen(function* () {
      const other = scriptedEngine("other")
      const { ask } = yield* startTestBridge({
        engines: [other.engine],
        config: { permissions: "full", other: { permissions: "asks" } },
      })
      expect((yield* ask("/other hello")).text).toMatch(/^error[\s\S]*engines\.other\.permissions/)
      expect(other.turns).toEqual([])
    }),
  )
})

describe("a setting", () => {
  const withModels = Effect.suspend(() => {
    const smart = scriptedEngine("smart", { facilities: { models } })
    return Effect.map(startTestBridge({ engines: [smart.engine], config: { default_engine: "smart" } }), (world) => ({
      ...world,
      smart,
    }))
  })

  it.scoped("is set, shown with its source and cleared by its command", () =>
    Effect.gen(function* () {
      const { command, ask, smart } = yield* withModels
      yield* command("/model set big")
      yield* command("/model set scripted other")
      yield* command("/REASONING High")
      yield* ask("hello")
      expect(smart.turns[0]?.settings).toMatchObject({ model: "big", reasoning: "high" })
      expect((yield* command("/agent")).text).toMatch(
        /Engine: smart \(config\)\nModel: big \(chat\)\nReasoning: high \(chat\)/,
      )
      expect((yield* command("/model clear")).text).toContain("Model for smart: back to the engine's default")
      yield* command("/agent set scripted")
      expect((yield* ask("hello")).text).toMatch(/^done · scripted[\s\S]*other · edits/)
    }),
  )

  it.scoped.each([
    ["/reasoning set extreme", "low, high"],
    ["/reasoning set scripted low", "has no reasoning setting"],
    ["/permissions sometimes", "plan, ask, edits, sandbox, auto, full"],
    ["/agent set nope", "There is no engine nope"],
    ["/model set", "Usage: /model"],
    ["/model set scripted", "Usage: /model"],
    ["/model list", "list is not one of the choices: big"],
    ["/model BIG", "Model for smart: big"],
    ["/model set unlisted", "Model for smart: unlisted"],
    ["/listen never", "all, mentions.\nUsage: /listen"],
    ["/agent", "Available: scripted, smart"],
    ["/trigger", "now called /listen"],
    ["/trigger never", "now called /listen"],
    ["/listen all now", "Usage: /listen"],
    ["/planmode maybe", "Usage: /planmode"],
    ['/model set "open', "A quote is left open"],
    ["/trigger mentions", "now called /listen"],
  ] as const)("answers %s", ([text, wanted]) =>
    Effect.gen(function* () {
      expect((yield* (yield* withModels).command(text)).text).toContain(wanted)
    }),
  )

  it.scoped("toggles when its command stands alone", () =>
    Effect.gen(function* () {
      const { command } = yield* startTestBridge()
      const said = yield* Effect.forEach(
        ["/verbose", "/verbose", "/verbose verbose", "/planmode", "/planmode", "/planmode clear"],
        (text) => command(text),
      )
      expect(said.map(({ text }) => /: (?:back to )?(\w+)/.exec(text)?.[1])).toEqual([
        "on",
        "off",
        "on",
        "plan",
        "edits",
        "edits",
      ])
    }),
  )

  it.scoped("has a page in /config, which is one message edited in place", () =>
    Effect.gen(function* () {
      const { chat, command, offers } = yield* withModels
      const home = yield* command("/config")
      expect(home.buttons.flat().map(({ label }) => label)).not.toContain("Loop mode: off")
      yield* chat.tap(home, /^Model/)
      yield* chat.tap(yield* offers(/^✓ Big/), /Small/)
      yield* chat.tap(yield* offers(/^✓ Small/), /Back/)
      yield* chat.tap(yield* offers(/^Model: small/), /^Model/)
      yield* chat.tap(yield* offers(/^Clear/), /Clear/)
      yield* chat.tap(yield* offers(/^Small/), /Back/)
      yield* chat.tap(yield* offers(/About/), /About/)
      expect((yield* chat.waitFor("Mode: assistant")).id).toBe(home.id)
    }),
  )

  it.scoped("takes an admin to change in a group, though anyone may look", () =>
    Effect.gen(function* () {
      const { chat, command } = yield* startTestBridge(forum)
      const member = { ...GROUP, sender: "2" }
      const page = yield* command("/permissions", member)
      expect(page.text).toContain("Permissions: edits")
      expect(yield* chat.toastFor(yield* chat.tap(page, /^full/, "2"))).toContain("only its admins")
      for (const text of ["/permissions full", "/planmode off", "/restart"])
        expect((yield* command(text, member)).text).toContain("only its admins")
      expect((yield* command("/verbose", member)).text).toContain("Verbose: on")
      expect((yield* command("/permissions full", GROUP)).text).toContain("Permissions: full")
    }),
  )
})

describe("topics", () => {
  const topic = { ...GROUP, topic: "7" }

  it.scoped("must be bound in the main chat, and a directive binds and renames one", () =>
    Effect.gen(function* () {
      const { chat, command, ask, project } = yield* startTestBridge(forum)
      yield* makeRepository(project)
      expect((yield* command("hello", topic)).text).toContain("/ctx set")
      yield* ask("/app @next hello", topic)
      yield* chat.until(({ topics }) => topics.some(({ name }) => name === "app @next"))
      expect((yield* command("/ctx", topic)).text).toBe(
        "Bound to: app @next\nRuns in: app @next (topic)\nTopic scope: main\nSessions: scripted",
      )
      expect((yield* command("/ctx set shop", topic)).text).toContain("Shop")
      expect((yield* command("/ctx clear", topic)).text).toContain("nowhere yet")
      yield* chat.until(({ topics }) => topics.some(({ name }) => name === "No project"))
    }),
  )

  it.scoped.each([
    ["/ctx set", "Name a project"],
    ["/ctx set nope", "There is no project nope"],
    ["/ctx set app main", "starts with @"],
    ["/ctx set app @a b", "more than is needed"],
    ["/ctx set app @../x", "not a valid branch name"],
    ["/topic app @a..b", "not a valid branch name"],
    ["/ctx forget", "Usage: /ctx"],
    ["/topic", "Usage: /topic"],
  ] as const)("answer %s", ([text, wanted]) =>
    Effect.gen(function* () {
      expect((yield* (yield* startTestBridge(forum)).command(text, topic)).text).toContain(wanted)
    }),
  )

  it.scoped("in a project's chat default to it, and refuse another", () =>
    Effect.gen(function* () {
      const config = (root: string) => ({ projects: { Shop: { path: root, chat_id: -6 } } })
      const { command } = yield* startTestBridge({ ...forum, config })
      expect((yield* command("/topic @next", { chat: "-6" })).text).toContain("Shop @next")
      expect((yield* command("/topic app @next", { chat: "-6" })).text).toContain("belongs to shop")
      expect((yield* command("/topic app @next", GROUP)).text).toContain("Topics work in project chats")
    }),
  )

  it.scoped("are reached by a choice in General, which says so", () =>
    Effect.gen(function* () {
      const { command } = yield* startTestBridge(forum)
      for (const text of ["/config", "/permissions", "/permissions ask", "/permissions clear", "/ctx set app"]) {
        expect((yield* command(text, GROUP)).text).toContain("every topic")
        expect((yield* command(text, topic)).text).not.toContain("every topic")
      }
    }),
  )

  it.scoped("are made once by /topic, and again once deleted", () =>
    Effect.gen(function* () {
      let deleted = false
      const gone = Effect.fail(new Refused({ reason: "topic-gone", message: "gone" }))
      const { chat, command } = yield* startTestBridge({
        ...forum,
        transport: (inner) => ({ ...inner, renameTopic: (...given) => (deleted ? gone : inner.renameTopic(...given)) }),
      })
      yield* command("/topic app @x", GROUP)
      expect((yield* command("/topic app @x", GROUP)).text).toContain("already")
      deleted = true
      yield* command("/topic app @x", GROUP)
      expect((yield* chat.topics).map(({ name }) => name)).toEqual(["app @x", "app @x"])
    }),
  )

  it.scoped("in a private chat need no setting up, and take their name from the first prompt", () =>
    Effect.gen(function* () {
      const { chat, ask } = yield* startTestBridge({ chat: { session_mode: "stateless" } })
      const [unnamed, named] = yield* Effect.all([chat.openTopic({}), chat.openTopic({ name: "Mine" })])
      yield* ask("fix the   cart", { topic: unnamed })
      expect((yield* ask("then [[history]]", { topic: unnamed })).text).toContain("history: fix the   cart; then")
      yield* ask("hello", { topic: named })
      expect((yield* chat.topics).map(({ name }) => name).sort()).toEqual(["Mine", "fix the cart"])
    }),
  )
})

describe("an overview", () => {
  it.scoped("/status lists what waits for a person first, across topics", () =>
    Effect.gen(function* () {
      const { chat, command, offers, replyTo } = yield* startTestBridge()
      expect((yield* command("/status")).text).toContain("Nothing is waiting")
      yield* replyTo(yield* chat.say("slow [[hang]]", { topic: "5" }), /^starting/)
      yield* replyTo(yield* chat.say("next", { topic: "5" }), /^queued/)
      yield* chat.say("risky [[bash: rm -r build]]", { topic: "6" })
      yield* offers(/Approve/)
      expect((yield* command("/status")).text).toMatch(
        /^Waiting for you\n• risky.*\n {3}🔐 rm -r build\n\nRunning\n• slow.*\n\nQueued\n• next/,
      )
      expect((yield* command("/health")).text).toContain("Runs: 2 under way, 1 queued")
    }),
  )

  it.scoped("/help lists the commands, a plugin's among them", () =>
    Effect.gen(function* () {
      const { command } = yield* startTestBridge({
        commands: [{ name: "mine", description: "My own", onText: () => Effect.succeed("hi") }],
      })
      expect((yield* command("/start")).text).toMatch(/a project: \/app[\s\S]*\/new · [\s\S]*\/mine · My own/)
      expect((yield* command("/mine@untether_bot")).text).toBe("hi")
    }),
  )
})
