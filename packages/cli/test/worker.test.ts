import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { TOKEN } from "@untether/testkit/telegram/index"
import { Effect } from "effect"
import { startSelf } from "../src/start-self.ts"
import { makeBotWorld, makeWorld } from "./world.ts"

it.scopedLive("a worker is given neither the bot token nor the socket's secret", () =>
  Effect.gen(function* () {
    const { setUp, start, chat, says, workers, home } = yield* makeBotWorld
    setUp()
    const env = {
      UNTETHER__TRANSPORTS__TELEGRAM__BOT_TOKEN: TOKEN,
      BOT_URL: `https://example.com/${TOKEN}`,
      LANG: "en_AU",
    }
    yield* start([], { env })
    yield* says(/is ready/)
    yield* chat.send("[[say: hello]]")
    yield* says(/hello/)
    expect(workers.map(({ env }) => Object.keys(env))).toEqual([["HOME", "LANG", "PATH"]])
    const secret = readFileSync(join(home, ".untether/untether-worker/secret"), "utf8")
    for (const kept of [TOKEN, secret]) expect(JSON.stringify(workers)).not.toContain(kept)
  }),
)

it.scopedLive("a worker that will not start fails the run, and says where its log is", () =>
  Effect.gen(function* () {
    const { setUp, start, chat, says } = yield* makeBotWorld
    setUp()
    yield* start([], { startSelf: async () => "exit code 1" })
    yield* says(/is ready/)
    yield* chat.send("hello")
    yield* says(/could not be started \(exit code 1\).*worker\.log/)
  }),
)

it.scopedLive("`untether worker` is not for typing", () =>
  Effect.gen(function* () {
    const { run } = yield* makeWorld
    expect(yield* run(["worker"])).toMatchObject({ code: 2, stderr: expect.stringContaining("The bridge starts") })
  }),
)

it.scopedLive("a detached start says how it ended, and puts a large log aside", () =>
  Effect.gen(function* () {
    const { home, write } = yield* makeWorld
    const script = write(join(home, "self.cjs"), "console.error(process.argv[2], process.env.BY); process.exit(3)")
    const log = write(join(home, "log"), "x".repeat(6 * 2 ** 20))
    const begin = (...through: ReadonlyArray<string>) =>
      Effect.promise(() => startSelf({ node: process.execPath, script })(["a"], { env: {}, cwd: home, log, through }))
    expect(yield* begin("/usr/bin/env", "BY=env")).toBe("exit code 3")
    expect(readFileSync(log, "utf8")).toBe("a env\n")
    expect(yield* begin(join(home, "absent"))).toContain("ENOENT")
  }),
)
