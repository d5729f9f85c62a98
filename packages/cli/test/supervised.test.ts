import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { TOKEN } from "@untether/testkit/telegram/index"
import { Effect } from "effect"
import { eventually, makeBotWorld } from "./world.ts"

const SYSTEMD = { env: { SYSTEMD_EXEC_PID: "40" } }
const LAUNCHD = { platform: "darwin", ppid: 1, env: { XPC_SERVICE_NAME: "untether" } } as const

it.scopedLive("a supervisor is told, by exit code 78, only of what another start would not mend", () =>
  Effect.gen(function* () {
    const { setUp, run, configure, config, configPath } = yield* makeBotWorld
    setUp()
    expect((yield* run(["--transport=pigeon"], SYSTEMD)).code).toBe(1)
    configure(config().replace(TOKEN, "12345:WrongWrongWrong"))
    expect(yield* run([], SYSTEMD)).toMatchObject({ code: 78, stderr: expect.stringContaining("refused the bot") })
    expect((yield* run([])).code).toBe(1)
    appendFileSync(configPath, "[projects.new\n")
    expect(yield* run([], SYSTEMD)).toMatchObject({ code: 78, stderr: expect.stringContaining("not valid TOML") })
    rmSync(configPath)
    expect((yield* run([`--config-path=${configPath}`], SYSTEMD)).code).toBe(1)
  }),
)

it.scopedLive.each([
  [LAUNCHD, "30 seconds"],
  [{ platform: "darwin" }, "2 minutes"],
] as const)("a stop with %j gives runs %s", ([machine, time]) =>
  Effect.gen(function* () {
    const { setUp, start, chat, says } = yield* makeBotWorld
    setUp()
    const bridge = yield* start([], machine)
    yield* says(/is ready/)
    yield* chat.send("[[bash: make]]")
    yield* says(/wants to run/)
    yield* bridge.signal
    expect((yield* says(/is stopping/)).text).toContain(`has ${time} to finish`)
  }),
)

const isAlive = (pid: number) => Effect.runSync(Effect.isSuccess(Effect.try(() => process.kill(pid, 0))))

// On a Mac, the real one would be found first.
it.scopedLive.skipIf(process.platform === "darwin")("a Mac is kept awake while a turn runs, and no longer", () =>
  Effect.gen(function* () {
    const { setUp, start, chat, says, program, home } = yield* makeBotWorld
    const calls = join(home, "calls")
    setUp()
    program("caffeinate", `echo "$$ $*" >> "${calls}"; exec /bin/sleep 100`)
    yield* start([], { platform: "darwin" })
    yield* says(/is ready/)
    expect(existsSync(calls)).toBe(false)
    yield* chat.send("[[bash: make]] [[say: finished]]")
    const request = yield* says(/wants to run/)
    const [pid, ...args] = (yield* eventually(() => existsSync(calls) && readFileSync(calls, "utf8").trim())).split(" ")
    expect([isAlive(Number(pid)), ...args]).toEqual([true, "-i", "-w", String(process.pid)])
    yield* chat.tap(request, /Approve/)
    yield* says(/finished/)
    yield* eventually(() => !isAlive(Number(pid)))
  }),
)
