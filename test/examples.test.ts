import { execFile, spawn } from "node:child_process"
import { once } from "node:events"
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { promisify } from "node:util"
import { beforeAll, expect, it } from "@effect/vitest"
import { makeFakeTelegram, OWNER, serveFakeTelegram, TOKEN } from "@untether/testkit/telegram/index"
import { makeRepository, scratchFolder } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { FAKE_CLAUDE } from "./fake-claude.ts"

const run = promisify(execFile)

/** An app with the built library installed. It sits in the checkout only so that it finds `effect`. */
const app = resolve("node_modules/.cache/examples")
const node = (args: ReadonlyArray<string>, env = process.env) =>
  Effect.promise(() => run(process.execPath, args, { cwd: app, env }).then(({ stdout }) => stdout))

beforeAll(async () => {
  const library = join(app, "node_modules/untether")
  rmSync(app, { recursive: true, force: true })
  cpSync("examples", app, { recursive: true })
  cpSync("package.json", join(library, "package.json"))
  await run(process.execPath, ["scripts/build-library.mjs", join(library, "dist")])
  const compilerOptions = { strict: true, module: "NodeNext", target: "ES2023", types: ["node"], skipLibCheck: true }
  writeFileSync(join(app, "package.json"), '{"type":"module"}')
  writeFileSync(join(app, "tsconfig.json"), JSON.stringify({ compilerOptions }))
  await run("node_modules/.bin/tsc", ["-p", app]).catch(({ stdout }) => expect.fail(stdout))
}, 120_000)

const machineWithClaude = Effect.map(scratchFolder, (home) => {
  mkdirSync(join(home, "bin"))
  writeFileSync(join(home, "bin/claude"), FAKE_CLAUDE, { mode: 0o755 })
  return { HOME: home, PATH: `${join(home, "bin")}:/usr/bin:/bin` }
})

it.scopedLive("stream-a-run streams a run and answers its approval", () =>
  Effect.gen(function* () {
    const output = yield* node(["stream-a-run.js"], yield* machineWithClaude)
    expect(output).toBe("started approval\ncompleted approval\ndone allow\n")
  }),
)

it.scopedLive("embed-the-bot answers its own command, and ends cleanly", () =>
  Effect.gen(function* () {
    const env = yield* machineWithClaude
    const telegram = yield* makeFakeTelegram()
    const chat = telegram.chat(OWNER.id)
    const config = join(env.HOME, "untether.toml")
    const table = `bot_token = "${TOKEN}"\nchat_id = ${OWNER.id}\napi_base_url = "${yield* serveFakeTelegram(telegram)}"`
    writeFileSync(config, `default_engine = "claude"\n[transports.telegram]\n${table}\n`)
    const bot = yield* Effect.acquireRelease(
      Effect.sync(() => spawn(process.execPath, ["embed-the-bot.js", config], { cwd: app, env })),
      (child) => Effect.sync(() => child.kill("SIGKILL")),
    )
    const says = (pattern: RegExp) => telegram.until(() => chat.fromBot().find(({ text = "" }) => pattern.test(text)))

    yield* says(/is ready/)
    yield* Effect.all([chat.send("/load"), chat.send("/restart"), says(/^Load: \d/), says(/part of another program/)])
    bot.kill("SIGTERM")
    expect(yield* Effect.promise(() => once(bot, "exit"))).toEqual([0, null])
  }),
)

it.scopedLive("write-an-engine makes an engine whose runs are lawful", () =>
  Effect.gen(function* () {
    const repository = yield* Effect.flatMap(scratchFolder, makeRepository)
    const program = `
      import { Effect, Stream } from "effect"
      import { makeRunner } from "untether/core"
      import { assertLawful } from "untether/testkit"
      import { grep } from "./write-an-engine.js"
      const request = { prompt: "project", cwd: process.argv[1] }
      const events = await Effect.runPromise(Effect.scoped(Effect.flatMap(makeRunner(grep), (runner) => Stream.runCollect(runner.run(request)))))
      assertLawful([...events])
      console.log([...events].at(-1).answer)`
    expect(yield* node(["--input-type=module", "-e", program, repository])).toBe("    README.md:1:# A project\n")
  }),
)

it.live("every function that docs/library.md names is exported", () =>
  Effect.gen(function* () {
    const page = readFileSync("docs/library.md", "utf8")
    const fromTables = [...page.matchAll(/^\| (`[^|]+) \|/gm)].flatMap(([, cell = ""]) => cell.split("`"))
    const called = [...page.matchAll(/`(\w+)\(/g)].map(([, name = ""]) => name)
    const named = [...fromTables, ...called].filter((name) => /^[a-z]+[A-Z]\w+$/.test(name))
    const program = `
      const entries = ["core", "engines", "bridge", "telegram", "testkit"].map((name) => import("untether/" + name))
      console.log((await Promise.all(entries)).flatMap(Object.keys).join(" "))`
    const exported = (yield* node(["--input-type=module", "-e", program])).split(/\s/)
    expect(named).toContain("makeRunner")
    expect(named.filter((name) => !exported.includes(name))).toEqual([])
  }),
)

it.live("importing the library starts nothing and hooks nothing", () =>
  Effect.gen(function* () {
    const program = `
      const before = process.eventNames().length
      for (const name of ["core", "engines", "bridge", "telegram", "testkit"]) await import("untether/" + name)
      await new Promise(setImmediate)
      console.log(JSON.stringify([process.eventNames().length - before, process.getActiveResourcesInfo().filter((kind) => kind !== "PipeWrap")]))`
    expect(yield* node(["--input-type=module", "-e", program])).toBe("[0,[]]\n")
  }),
)
