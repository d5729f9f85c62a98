import { appendFileSync, existsSync, mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { TOKEN } from "@untether/testkit/telegram/index"
import { Effect } from "effect"
import { makeBotWorld, SAMPLE } from "./world.ts"

type World = Effect.Effect.Success<typeof makeBotWorld>

const replacing = (from: string, to: string) => (world: World) => world.configure(world.config().replace(from, to))

const MISTAKES: ReadonlyArray<readonly [string, (world: World) => unknown, RegExp]> = [
  ["a typo in the config", ({ configPath }) => appendFileSync(configPath, "[projects.new\n"), /not valid TOML at line/],
  ["no config", ({ configPath }) => rmSync(configPath), /untether\.toml has gone/],
  ["a refused token", replacing(TOKEN, "12345:WrongWrongWrong"), /refused the bot token(?!.*Wrong)/],
  ["a default engine that is not installed", replacing('"scripted"', '"claude"'), /Claude Code is not installed/],
  ["its plugin gone", replacing(SAMPLE, "./moved.mjs"), /default_engine.*moved\.mjs was not loaded/],
  ["an unknown transport", replacing("[plugins]", 'transport = "owl"\n[plugins]'), /owl/],
  [
    "topics that cannot work",
    replacing("chat_id", 'topics = { enabled = true, scope = "projects" }\nchat_id'),
    /Topics are on/,
  ],
  ["no start folder", ({ home }) => rmSync(join(home, "start"), { recursive: true }), /start, has gone/],
]

for (const [name, make, words] of MISTAKES)
  it.scopedLive(`/restart with ${name} is refused, and the bridge goes on`, () =>
    Effect.gen(function* () {
      const world = yield* makeBotWorld
      const { setUp, start, chat, says, home } = world
      setUp()
      mkdirSync(join(home, "start"))
      yield* start([], { cwd: join(home, "start") })
      yield* says(/is ready/)
      make(world)
      yield* chat.send("/restart")
      expect((yield* says(/was not restarted/)).text).toMatch(words)
      yield* chat.send("/ping")
      yield* says(/pong/)
    }),
  )

it.scopedLive.each([
  [
    { stderr: "file.js:1\n\nSyntaxError: Unexpected end of input\n    at load\n", failure: "exit code 1" },
    /SyntaxError/,
  ],
  [{ stderr: "", failure: undefined }, /ended early/],
] as const)("/restart onto code that does not get as far as its check is refused: %j", ([ending, words]) =>
  Effect.gen(function* () {
    const { setUp, start, chat, says } = yield* makeBotWorld
    setUp()
    yield* start([], { runSelf: async () => ({ stdout: "", ...ending }) })
    yield* says(/is ready/)
    yield* chat.send("/restart")
    expect((yield* says(/was not restarted/)).text).toMatch(words)
  }),
)

it.scopedLive("a restart is called off if the config is broken while runs finish, and can be asked for again", () =>
  Effect.gen(function* () {
    const { setUp, start, chat, says, configPath } = yield* makeBotWorld
    setUp()
    const bridge = yield* start([])
    yield* says(/is ready/)
    yield* chat.send("[[bash: make]]")
    const request = yield* says(/wants to run/)
    yield* chat.send("/restart")
    yield* says(/is restarting/)
    yield* chat.send("[[say: kept for later]]")
    appendFileSync(configPath, "[projects.new\n")
    yield* chat.tap(request, /Approve/)
    yield* says(/restart was called off.*not valid TOML/)
    yield* says(/^done[\s\S]*kept for later/)
    setUp()
    yield* chat.send("/restart")
    expect((yield* bridge.ended).code).toEqual({ restartWith: [] })
  }),
)

it.scopedLive("--check stores nothing and takes no messages", () =>
  Effect.gen(function* () {
    const { setUp, run, telegram, home } = yield* makeBotWorld
    setUp()
    expect(yield* run(["--check"])).toMatchObject({
      code: 0,
      stdout: "untether 1.2.3 would start on telegram, with scripted.\n",
    })
    expect(telegram.calls.map(({ method }) => method)).toEqual(["getMe"])
    expect(existsSync(join(home, ".untether/untether.db"))).toBe(false)
  }),
)
