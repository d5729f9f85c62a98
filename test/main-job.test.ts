// The built command, in processes of its own, as a person runs it.
import { execFile } from "node:child_process"
import { resolve } from "node:path"
import { promisify } from "node:util"
import { beforeAll, expect, it } from "@effect/vitest"
import { type Agent, APPROVE, DONE, makeStage } from "@untether/testkit/live/index"
import { serveProxy } from "@untether/testkit/loopback"
import { Effect } from "effect"
import { FAKE_CLAUDE } from "./fake-claude.ts"

/** It sits in the checkout so that it finds SQLite's binding. */
const built = resolve("node_modules/.cache/main-job")

beforeAll(() => promisify(execFile)(process.execPath, ["scripts/build.mjs", built]), 120_000)

const claude = (env: Record<string, string>): Agent => ({
  id: "claude",
  files: () => ({ "bin/claude": FAKE_CLAUDE }),
  env: () => env,
  oneShot: () => [],
})

it.scopedLive.each(["directly", "through a proxy"])(
  "a task from Telegram is approved and answered, %s",
  (route) =>
    Effect.gen(function* () {
      const proxy = yield* serveProxy
      const { start, owner } = yield* makeStage({
        agent: claude(route === "directly" ? {} : { HTTP_PROXY: proxy.url }),
        permissions: "ask",
        patience: "2 minutes",
        script: `${built}/bin/untether.js`,
      })
      const bridge = yield* start
      const task = yield* owner.send("Run the tests")
      yield* owner.tap(yield* owner.offered(APPROVE, task), APPROVE)
      expect((yield* owner.sees(DONE, task)).text).toContain("allow")
      yield* bridge.stop()
      expect(proxy.carried()).toMatch(route === "directly" ? /^$/ : /getUpdates.*sendMessage/s)
    }),
  300_000,
)
