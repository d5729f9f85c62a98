import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { TOKEN } from "@untether/testkit/telegram/index"
import { Effect } from "effect"
import { makeBotWorld, makeWorld, SAMPLE } from "./world.ts"

const commandNamed = (name: string) => `export default { commands: [{ name: "${name}" }] }`

it.scopedLive("a plugin's command gets its table, and what is broken or absent is in the greeting", () =>
  Effect.gen(function* () {
    const { setUp, start, chat, says } = yield* makeBotWorld
    setUp("[plugins.hello]", 'greeting = "G\'day"')
    yield* start([])
    const { text } = yield* says(/is ready/)
    expect(text).toContain("absent was not loaded")
    expect(text).toContain("no such luck")
    yield* chat.send("/hello world")
    expect((yield* says(/world/)).text).toBe("G'day, world")
  }),
)

it.scopedLive("an error from a plugin's own timer is logged once, masked, and the bridge goes on", () =>
  Effect.gen(function* () {
    const { setUp, start, chat, says } = yield* makeBotWorld
    setUp()
    const bridge = yield* start([])
    yield* says(/is ready/)
    for (const error of [new Error(`tick ${TOKEN}`), new Error(`tick ${TOKEN}`), "rejected"])
      bridge.handlers.strayError(error)
    yield* chat.send("/ping")
    yield* says(/pong/)
    expect(bridge.seen.stderr.match(/passed over: \S+ •*/g)).toEqual([
      expect.stringMatching(/tick •+$/),
      "passed over: rejected ",
    ])
  }),
)

it.scopedLive("packages are found in the config's folder or beside untether, and nowhere else", () =>
  Effect.gen(function* () {
    const { home, write, configure, run } = yield* makeWorld
    for (const [place, name] of [
      [".untether", "mine"],
      ["lib", "global"],
      [".", "above"],
      ["project", "theirs"],
    ]) {
      write(join(home, `${place}/node_modules/${name}/package.json`), '{ "exports": { "import": "./main.mjs" } }')
      write(join(home, `${place}/node_modules/${name}/main.mjs`), commandNamed(`${name}`))
    }
    configure('plugins.enabled = ["untether", "Mine", "global", "above", "theirs"]')
    const cwd = join(home, "project")
    expect((yield* run(["plugins"], { cwd })).stdout).toMatch(/Mine: enabled \(file:[\s\S]*above: enabled \(not found/)
    const { stdout } = yield* run(["plugins", "--load"], { cwd })
    expect(stdout.match(/^- \w+: \w+/gm)).toEqual(["- Mine: ok", "- global: ok", "- above: error", "- theirs: error"])
  }),
)

it.scopedLive.each([
  ['throw new Error("boom")', "boom"],
  ["export const commands = []", "`default` in its exports"],
  ["export default {}", "exports no engines"],
  ['export default { engines: [{ id: "x" }] }', "`default.engines.0.title`"],
  [commandNamed("Bad-Name"), "is not up to 32"],
  [commandNamed("cancel"), "`cancel` is taken"],
  [commandNamed("doctor"), "`doctor` is taken"],
  [commandNamed("scripted"), "`scripted` is taken"],
] as const)("a broken plugin is reported, and harms no other: %j", ([source, words]) =>
  Effect.gen(function* () {
    const { home, write, configure, run } = yield* makeWorld
    write(join(home, ".untether/broken.mjs"), source)
    configure(`plugins.enabled = ["${SAMPLE}", "./broken.mjs"]`)
    const { stdout } = yield* run(["plugins", "--load"])
    expect(stdout).toContain("ok (engine scripted, transport pigeon, command /hello, 1 feature)")
    expect(stdout).toContain(words)
  }),
)
