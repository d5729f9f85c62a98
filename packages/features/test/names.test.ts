import { expect, it } from "@effect/vitest"
import { ChoiceStore, EngineCommands } from "@untether/bridge/api"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Effect } from "effect"

const NAMES = ["git", "sh", "jobs", "projects"]

const start = (options?: TestBridgeOptions) =>
  Effect.map(startTestBridge(options), (world) => ({
    ...world,
    /** Waits until the menu describes each of the names so. */
    menuSays: (start: string) =>
      world.chat.until(({ menu }) =>
        NAMES.every((name) => menu.find((entry) => entry.name === name)?.description.startsWith(start)),
      ),
    inHelp: Effect.map(world.command("/help"), ({ text }) => NAMES.filter((name) => text.includes(`\n/${name} · `))),
  }))

it.scoped("a project keeps a name that a command came to share", () =>
  Effect.gen(function* () {
    const config = (root: string) => ({ projects: Object.fromEntries(NAMES.map((name) => [name, { path: root }])) })
    const { ask, agent, root, menuSays, inHelp } = yield* start({ config })
    for (const name of NAMES) yield* ask(`/${name} hello`)
    expect(agent.turns.map(({ cwd, prompt }) => [cwd, prompt.text])).toEqual(NAMES.map(() => [root, "hello"]))
    yield* menuSays("Work in")
    expect(yield* inHelp).toEqual([])
  }),
)

it.scoped("so does a plugin's command", () =>
  Effect.gen(function* () {
    const commands = NAMES.map((name) => ({ name, description: "Mine", onText: () => Effect.succeed("Mine") }))
    const { command, menuSays } = yield* start({ commands })
    for (const name of NAMES) expect((yield* command(`/${name}`)).text).toBe("Mine")
    yield* menuSays("Mine")
  }),
)

it.scoped("so does an engine's own command, in the chats that use that engine", () =>
  Effect.gen(function* () {
    const { ask, command, agent, bridge, menuSays, inHelp } = yield* start({
      engines: [scriptedEngine("other").engine],
    })
    const listed = [...NAMES, "status"].map((name) => ({ name, description: "Its own" }))
    yield* (yield* bridge.use(EngineCommands)).learn({ engine: "scripted" }, Effect.succeed(listed))
    yield* menuSays("scripted: Its own")
    for (const name of NAMES) yield* ask(`/${name} tidy`)
    expect(agent.turns.map(({ prompt }) => prompt.text)).toEqual(NAMES.map((name) => `/${name} tidy`))
    expect([yield* inHelp, (yield* command("/status")).text]).toEqual([[], expect.stringContaining("Nothing is")])

    yield* command("/agent set other")
    expect([yield* inHelp, (yield* command("/projects")).text]).toEqual([NAMES, expect.stringContaining("/app")])
  }),
)

it.scoped("/projects works in a chat whose project has left the config", () =>
  Effect.gen(function* () {
    const { command, bridge } = yield* start()
    yield* (yield* bridge.use(ChoiceStore)).update({ chat: "1" }, () => ({ project: "gone" }))
    expect((yield* command("/projects")).text).toContain("• /app")
  }),
)
