import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { TOKEN } from "@untether/testkit/telegram/index"
import { Effect, Schedule } from "effect"
import { isSupervised } from "../src/bridge/supervisor.ts"
import { eventually, makeBotWorld, makeWorld } from "./world.ts"

const ADDRESS = /http:\/\/127\.0\.0\.1:\d+\/#secret=\w+/

it.scopedLive("a signal, even an echoed one, lets the run finish; systemd is told", () =>
  Effect.gen(function* () {
    const { setUp, start, chat, says, program, home } = yield* makeBotWorld
    setUp()
    program("systemd-notify", 'echo "$1" >> "$NOTIFY_SOCKET"')
    const bridge = yield* start([], { env: { NOTIFY_SOCKET: join(home, "told") } })
    yield* says(/is ready/)
    yield* chat.send("[[bash: make]] [[say: finished]]")
    const request = yield* says(/wants to run/)
    yield* Effect.zipRight(bridge.signal, bridge.signal)
    yield* bridge.sees(/Stopping once/)
    yield* chat.tap(request, /Approve/)
    yield* says(/finished/)
    expect((yield* bridge.ended).code).toBe(0)
    expect(readFileSync(join(home, "told"), "utf8")).toBe("READY=1\nSTOPPING=1\n")
  }),
)

it.scopedLive("a second signal ends it and its worker at once", () =>
  Effect.gen(function* () {
    const { setUp, start, chat, says, home } = yield* makeBotWorld
    setUp()
    const bridge = yield* start([])
    yield* says(/is ready/)
    yield* chat.send("[[bash: make]]")
    yield* says(/wants to run/)
    yield* Effect.forkScoped(Effect.repeat(bridge.signal, Schedule.spaced("300 millis")))
    expect((yield* bridge.ended).code).toBe(130)
    expect(readdirSync(join(home, ".untether/untether-worker"))).toEqual(["secret"])
  }),
)

it.scopedLive.each([
  [{ INVOCATION_ID: "inherited" }, { restartWith: ["scripted", "--no-final-notify"] }],
  [{ SYSTEMD_EXEC_PID: "40" }, 0],
  // Its worker is in the service's cgroup, which systemd would kill if the process exited.
  [{ SYSTEMD_EXEC_PID: "40", NO_USER_BUS: "1" }, { restartWith: ["scripted", "--no-final-notify"] }],
] as const)("/restart with %j", ([env, outcome]) =>
  Effect.gen(function* () {
    const { setUp, start, chat, says, program, workers } = yield* makeBotWorld
    setUp()
    program("systemd-run", 'case "$* $NO_USER_BUS" in *OOMPolicy*|*1) exit 1;; esac')
    const bridge = yield* start(["--no-final-notify", "scripted"], { env })
    yield* says(/is ready/)
    yield* chat.send("[[say: hello]]")
    yield* says(/hello/)
    expect(workers[0]?.through.slice(0, 3)).toEqual(outcome === 0 ? ["systemd-run", "--user", "--scope"] : [])
    yield* chat.send("/restart")
    expect((yield* bridge.ended).code).toEqual(outcome)
  }),
)

it("only the process that a supervisor started counts as supervised", () => {
  const process = { pid: 40, ppid: 1, terminal: false }
  expect(isSupervised({ ...process, env: { XPC_SERVICE_NAME: "untether" } })).toBe(true)
  expect(isSupervised({ ...process, env: { XPC_SERVICE_NAME: "0" } })).toBe(false)
  expect(isSupervised({ ...process, ppid: 30, env: { XPC_SERVICE_NAME: "untether" } })).toBe(false)
  expect(isSupervised({ ...process, env: { INVOCATION_ID: "a", SYSTEMD_EXEC_PID: "7" } })).toBe(false)
})

it.scopedLive("a second bridge is refused, but the local chat runs beside the first", () =>
  Effect.gen(function* () {
    const { setUp, start, run, says, home } = yield* makeBotWorld
    setUp()
    yield* start([])
    yield* says(/is ready/)
    expect(yield* run([])).toMatchObject({ code: 1, stderr: expect.stringContaining("untether.lock") })
    const local = yield* start(["--transport", "local"])
    yield* local.sees(ADDRESS)
    expect(local.seen.stderr).toContain("ready on local, with scripted")
    expect(existsSync(join(home, ".untether/local-state/untether.db"))).toBe(true)
  }),
)

it.scopedLive("with no config and no agent the demo is served, and keeps its port but not its secret", () =>
  Effect.gen(function* () {
    const { start, run, home } = yield* makeWorld
    const first = yield* start([])
    const [url] = yield* first.sees(ADDRESS)
    expect(first.seen.stderr).toContain("with demo")
    expect(first.seen.stderr).not.toMatch(ADDRESS)
    expect(existsSync(join(home, ".untether/local-state/demo/median.mjs"))).toBe(true)
    expect((yield* run(["--check"])).stdout).toContain("would start on local")
    yield* Effect.zipRight(first.signal, first.ended)

    const [next] = yield* (yield* start([])).sees(ADDRESS)
    expect(new URL(next).port).toBe(new URL(url).port)
    expect(next).not.toBe(url)
  }),
)

it.scopedLive("what stops a start is one line with no secret", () =>
  Effect.gen(function* () {
    const { setUp, run, home } = yield* makeBotWorld
    const refusal = (...given: Parameters<typeof run>) =>
      Effect.map(run(...given), ({ code, stderr }) => `${code} ${stderr.trim().split("\n").at(-1)}`)
    expect(yield* refusal([], { env: { UNTETHER_CONFIG_PATH: join(home, "no.toml") } })).toMatch(
      /^1 error: There is no config/,
    )
    expect(yield* refusal(["--onboard"])).toMatch(/^1 error: .*needs a terminal/)
    setUp("[transports.pigeon]", 'loft = "The loft"')
    expect(yield* refusal(["claude"])).toMatch(/^1 error: Claude Code is not installed/)
    expect(yield* refusal(["--transport", "owl"])).toMatch(/^1 error: .*telegram, local, pigeon/)
    expect(yield* refusal(["--transport", "pigeon"])).toBe("1 error: The loft is shut.")
    const env = { UNTETHER__TRANSPORTS__TELEGRAM__BOT_TOKEN: "12345:WrongWrongWrong" }
    expect(yield* refusal([], { env })).toMatch(/^1 error: Telegram refused the bot token(?!.*Wrong)/)
  }),
)

it.scopedLive("a signal before the bridge is up exits 130, and a stray error is masked", () =>
  Effect.gen(function* () {
    const { setUp, start, telegram, program } = yield* makeBotWorld
    setUp()
    telegram.inject(() => "hang")
    const first = yield* start([])
    yield* eventually(() => telegram.calls.length > 0)
    expect((yield* Effect.zipRight(first.signal, first.ended)).code).toBe(130)
    const env = { UNTETHER__PLUGINS__ENABLED: "[]", UNTETHER__DEFAULT_ENGINE: "claude" }
    program("claude", "")
    const second = yield* start([], { env })
    yield* eventually(() => telegram.calls.length > 1)
    second.handlers.strayError(new Error(`lost ${TOKEN}`))
    expect(yield* second.ended).toMatchObject({ code: 1, stderr: expect.stringMatching(/error: lost •+\n$/) })
  }),
)
