import { appendFileSync, existsSync, mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { PROTOCOL } from "@untether/machine/wire"
import { TOKEN } from "@untether/testkit/telegram/index"
import { Effect } from "effect"
import { eventually, makeBotWorld, SAMPLE } from "./world.ts"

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

it.scopedLive("a restart onto another protocol lets runs finish, and is called off if they break the config", () =>
  Effect.gen(function* () {
    const { setUp, start, run, chat, says, configPath, workers } = yield* makeBotWorld
    setUp()
    const runSelf = async (args: ReadonlyArray<string>) => {
      const { code, stdout, stderr } = await Effect.runPromise(Effect.scoped(run(args)))
      return {
        stdout: stdout.replace(/protocol \d+/, "protocol 99"),
        stderr,
        failure: code === 0 ? undefined : "failed",
      }
    }
    const bridge = yield* start([], { runSelf })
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
    yield* eventually(() => workers[0]?.ended)
  }),
)

it.scopedLive("--check stores nothing and takes no messages", () =>
  Effect.gen(function* () {
    const { setUp, run, telegram, home } = yield* makeBotWorld
    setUp()
    expect(yield* run(["--check"])).toMatchObject({
      code: 0,
      stdout: `untether 1.2.3 would start on telegram, with scripted.\nIts worker speaks protocol ${PROTOCOL}.\n`,
    })
    expect(telegram.calls.map(({ method }) => method)).toEqual(["getMe"])
    expect(existsSync(join(home, ".untether/untether.db"))).toBe(false)
  }),
)

it.scopedLive("`untether restart` is at once, and a request's button works under the next bridge", () =>
  Effect.gen(function* () {
    const { setUp, start, run, chat, says, workers } = yield* makeBotWorld
    setUp()
    const first = yield* start([])
    yield* says(/is ready/)
    yield* chat.send("[[bash: make]] [[results]]")
    const request = yield* says(/wants to run/)
    expect(yield* run(["restart"])).toMatchObject({ code: 0, stdout: "The bridge is restarting.\n" })
    expect((yield* first.ended).code).toEqual({ restartWith: [] })

    const second = yield* start([])
    yield* chat.tap(request, /Approve/)
    yield* says(/^done[\s\S]*results: approved/)
    yield* second.sees(/is ready/)
    expect((yield* Effect.zipRight(second.signal, second.ended)).code).toBe(0)
    yield* eventually(() => workers.every(({ ended }) => ended))
  }),
)

it.scopedLive("`untether restart` says why there is none", () =>
  Effect.gen(function* () {
    const { setUp, start, run, says, configPath, home } = yield* makeBotWorld
    setUp()
    expect(yield* run(["restart"])).toMatchObject({ code: 1, stderr: expect.stringContaining("No bridge is ready") })
    expect(existsSync(join(home, ".untether/untether-worker"))).toBe(false)
    yield* (yield* start([])).sees(/is ready/)
    yield* says(/is ready/)
    appendFileSync(configPath, "[projects.new\n")
    expect(yield* run(["restart"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/not restarted.*not valid TOML/),
    })
  }),
)
