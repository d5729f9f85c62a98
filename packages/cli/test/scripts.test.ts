import { spawn } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { TOKEN } from "@untether/testkit/telegram/index"
import Sqlite from "better-sqlite3"
import { Effect } from "effect"
import { makeBotWorld, makeWorld, SAMPLE } from "./world.ts"

const piping = (text: string) => ({ input: () => [Buffer.from(text)] })

it.scopedLive("with no bridge, notify sends plain text itself, masks secrets and takes no updates", () =>
  Effect.gen(function* () {
    const { setUp, run, chat, telegram, home, configure, config } = yield* makeBotWorld
    setUp("[projects.shop]", 'path = "~/shop"', "chat_id = -404")
    expect(yield* run(["notify", "the *build*", "<b>is</b> done"], piping("unread"))).toMatchObject({
      code: 0,
      stdout: "",
    })
    yield* run(["notify", "log:", "-"], piping(`\x1b[31m${TOKEN}\n`))
    yield* run(["notify"], piping("word ".repeat(1000)))
    const [first, second, ...parts] = chat.fromBot().map(({ text }) => text)
    expect([first, second]).toEqual(["the *build* <b>is</b> done", `log:\n${"•".repeat(TOKEN.length)}`])
    expect([parts.length, parts.join(" ")]).toEqual([2, "word ".repeat(1000).trim()])
    expect(new Set(telegram.calls.map(({ method }) => method))).toEqual(new Set(["sendMessage"]))
    expect(existsSync(join(home, ".untether/untether.db"))).toBe(false)

    for (const [args, input, code, words] of [
      [[], " \n", 2, "nothing to send"],
      [[], "x".repeat(40_001), 2, "over 40,000"],
      [["--project", "nope", "hi"], "", 1, "no project"],
      [["--project", "Shop", "hi"], "", 1, "chat not found"],
      [["--transport", "local", "hi"], "", 1, "only through its bridge"],
    ] as const)
      expect(yield* run(["notify", ...args], piping(input))).toMatchObject({
        code,
        stderr: expect.stringContaining(words),
      })
    configure(config().replace(TOKEN, "12345:WrongWrongWrong"))
    expect(yield* run(["notify", "hi"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/refused the bot token(?!.*Wrong)/),
    })
  }),
)

it.scopedLive("a running bridge carries a notice and tells its status, which is read from disk once it has gone", () =>
  Effect.gen(function* () {
    const { setUp, start, run, chat, says, home, write } = yield* makeBotWorld
    write(join(home, "shop/file"), "")
    setUp('session_mode = "chat"', "[projects.Shop]", 'path = "~/shop"')
    const bridge = yield* start([])
    yield* bridge.sees(/is ready/)
    expect(yield* run(["status"])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/is running on telegram.*Nothing is/s),
    })
    expect((yield* run(["notify", "--project", "shop", `*tests* failed ${TOKEN}`])).code).toBe(0)
    expect(yield* run(["notify", "--project", "nope", "hi"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("no project"),
    })

    yield* chat.send("fix it [[bash: make]]", { reply_to_message: yield* says(/^\*tests\* failed •+$/) })
    yield* says(/wants to run/)
    yield* chat.send("/shop and then this")
    yield* chat.send("/at 2h look again")
    yield* says(/Scheduled|⏳|⏰/)
    const listed =
      /Waiting for you\n• fix it.* · scripted · shop · edits.*\n +🔐 make\n\nQueued\n• and then this.*\n\nScheduled\n• .*look again/i
    expect((yield* run(["status"])).stdout).toMatch(listed)
    expect(JSON.parse((yield* run(["status", "--json"])).stdout)).toMatchObject({
      ...{ bridge: "running", pid: 40, running: [], queued: [{ title: "and then this" }] },
      waiting: [{ engine: "scripted", project: "Shop", requests: [{ kind: "approval", text: "make" }] }],
    })

    yield* run(["restart"])
    yield* bridge.ended
    const { code, stdout } = yield* run(["status"])
    expect([code, stdout]).toEqual([1, expect.stringMatching(/^The bridge is not running/)])
    expect(stdout).toMatch(listed)
  }),
)

it.scopedLive(
  "status makes no database and migrates none, and tells a bridge that is silent from one that is down",
  () =>
    Effect.gen(function* () {
      const { setUp, run, home, write } = yield* makeBotWorld
      const file = join(home, ".untether/untether.db")
      setUp()
      expect(JSON.parse((yield* run(["status", "--json"])).stdout)).toMatchObject({ bridge: "down", running: [] })
      expect(existsSync(file)).toBe(false)

      new Sqlite(file).exec("CREATE TABLE jobs (id); PRAGMA user_version = 1").close()
      const before = readFileSync(file)
      const older = yield* Effect.acquireRelease(
        Effect.sync(() => spawn("sleep", ["60"], { argv0: "untether" })),
        (child) => Effect.sync(() => child.kill()),
      )
      write(join(home, ".untether/untether.lock"), JSON.stringify({ pid: older.pid }))
      expect((yield* run(["status"])).stdout).toMatch(/does not answer.*can be read once/s)
      expect(readFileSync(file)).toEqual(before)
    }),
)

it.scopedLive("an engine keeps `untether status` or `untether notify`, and a plugin its commands of new names", () =>
  Effect.gen(function* () {
    const { run, write, home, configure } = yield* makeWorld
    const other = write(
      join(home, "other.toml"),
      'transport = "local"\n[status]\nacp = ["/bin/sh"]\n[notify]\nacp = ["/bin/sh"]\n',
    )
    for (const name of ["status", "notify"])
      expect((yield* run([name, "--check", `--config-path=${other}`])).stdout).toContain(
        `would start on local, with ${name}`,
      )
    expect((yield* run(["notify", "hi", "--config-path", other])).stderr).toContain("Nothing was sent")

    const mine = write(
      join(home, "mine.mjs"),
      'export default { commands: [{ name: "notify" }, { name: "projects" }] }',
    )
    configure('transport = "local"', `plugins.enabled = ["${SAMPLE}", "${mine}"]`)
    const { stdout, stderr } = yield* run(["plugins", "--load"])
    expect(stdout + stderr).toMatch(/^(?!.*taken).*notify.*projects/s)
  }),
)
