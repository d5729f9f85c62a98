import { describe, expect, it } from "@effect/vitest"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { EngineCommands } from "../../src/machines/engine-commands.ts"
import { namesMeantBy } from "../../src/routing/typos.ts"

const withShop = { config: (root: string) => ({ projects: { Shop: { path: root } } }) }

describe("a mistyped name", () => {
  it.each([
    ["sttaus", ["status"]],
    ["statu", ["status", "stats"]],
    ["nwe", ["new"]],
    ["now", []],
    ["stats", []],
    ["compact", []],
  ])("%s may mean %j", (word, meant) => expect(namesMeantBy(word, ["new", "status", "stats"])).toEqual(meant))

  it.scoped("starts nothing until it is put right with a tap, which counts once", () =>
    Effect.gen(function* () {
      const { chat, command, replyTo, agent, root } = yield* startTestBridge(withShop)
      yield* chat.tap(yield* command("/stauts"), "/status")
      yield* chat.waitFor("Nothing is waiting")

      const sent = yield* chat.say("/shpo fix it")
      const query = yield* replyTo(sent, /Did you mean \/shop\?/)
      yield* chat.tap(query, "/shop")
      yield* replyTo(sent, FINAL)
      expect(yield* chat.toastFor(yield* chat.tap(query, /as typed/))).toContain("already")
      expect(agent.turns).toMatchObject([{ cwd: root, prompt: { text: "fix it" } }])
    }),
  )

  it.scoped("reaches the engine when confirmed, or when the engine lists it", () =>
    Effect.gen(function* () {
      const { chat, command, ask, agent, bridge } = yield* startTestBridge()
      yield* chat.tap(yield* command("/agents"), /as typed/)
      yield* chat.waitFor(FINAL)
      const commands = yield* bridge.use(EngineCommands)
      yield* commands.learn({ engine: "scripted" }, Effect.succeed([{ name: "agents", description: "" }]))
      yield* chat.until(({ menu }) => menu.some(({ name }) => name === "agents"))
      expect((yield* ask("/agents [[say:]]")).text).toContain("Ran /agents.")
      expect(agent.turns.map(({ prompt }) => prompt.text)).toEqual(["/agents", "/agents [[say:]]"])
    }),
  )
})

describe("choosing a project", () => {
  it.scoped("in an unbound topic binds it and runs the prompt, for its sender only", () =>
    Effect.gen(function* () {
      const forum = { chat_id: -5, allowed_user_ids: [1, 2], topics: { enabled: true } }
      const { chat, command, agent } = yield* startTestBridge({ ...withShop, chat: forum })
      const topic = { chat: "-5", topic: "7" }
      const query = yield* command("fix it", topic)
      expect(yield* chat.toastFor(yield* chat.tap(query, "shop", "2"))).toContain("Only its sender")
      yield* chat.tap(query, "shop")
      yield* chat.waitFor(FINAL)
      expect(agent.turns[0]?.prompt.text).toBe("fix it\n\n[Sent by user 1]")
      expect((yield* command("/ctx", topic)).text).toContain("Bound to: Shop")
    }),
  )

  it.scoped("takes one tap under /ctx", () =>
    Effect.gen(function* () {
      const { chat, command, ask } = yield* startTestBridge(withShop)
      yield* chat.tap(yield* command("/ctx"), /Shop/)
      yield* chat.waitFor("now works in Shop")
      expect((yield* ask("hello")).text).toContain("dir: Shop")
    }),
  )
})

describe("a prompt", () => {
  it.scoped.each(["chat", "stateless"])("after /new begins the new session (%s)", (session_mode) =>
    Effect.gen(function* () {
      const { ask } = yield* startTestBridge({ chat: { session_mode } })
      yield* ask("alpha")
      expect((yield* ask("/new beta [[history]]")).text).toContain("history: beta\n")
    }),
  )

  it.scoped("in reply to someone's photo takes the photo with it", () =>
    Effect.gen(function* () {
      const { chat, ask, command, agent } = yield* startTestBridge()
      yield* command("/listen mentions")
      const photo = yield* chat.say("", {
        attachments: [{ kind: "photo", name: "a.jpg", bytes: Uint8Array.of(1, 2, 3) }],
      })
      yield* ask("@untether_bot what is this?", { replyTo: photo.id })
      expect(agent.turns[0]?.prompt).toMatchObject({ text: "what is this?", images: [{ data: "AQID" }] })
    }),
  )

  it.scoped("for an engine that is not installed is told how to install it, whatever its level", () =>
    Effect.gen(function* () {
      const { engine } = scriptedEngine("absent", { capabilities: { levels: ["full"] } })
      const absent = { ...engine, binary: "no-such-program", install: "npm i -g absent" }
      const { command } = yield* startTestBridge({ engines: [absent] })
      expect((yield* command("/absent hello")).text).toContain("npm i -g absent")
    }),
  )
})
