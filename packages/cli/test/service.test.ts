import { execFileSync, spawnSync } from "node:child_process"
import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync } from "node:fs"
import { userInfo } from "node:os"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { privatePaths } from "@untether/config"
import { isInside } from "@untether/core"
import { Effect } from "effect"
import { makeWorld } from "./world.ts"

// PATH holds nothing but the stand-ins, so no real service manager can be reached.
const CONFIG = ['bot_token = "1:token"', "chat_id = 1"]
const VARIABLES = ".untether/service.env"
const UNIT = ".config/systemd/user/untether.service"
const AGENT = "Library/LaunchAgents/untether.plist"
const has = (program: string) => spawnSync(program, ["--version"]).status === 0
const read = (...path: Array<string>) => readFileSync(join(...path), "utf8")

it.scopedLive("a systemd unit is installed, reported and removed", () =>
  Effect.gen(function* () {
    const { run, home, program, configure, configPath, script } = yield* makeWorld
    const unit = join(home, UNIT)
    expect((yield* run(["service", "install"])).stderr).toContain("There is no config")
    expect(yield* run(["service", "status"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("not installed"),
    })
    configure(...CONFIG)
    expect((yield* run(["service", "install"])).stderr).toContain("`systemctl` is not on PATH")
    program("systemctl", 'echo "no bus" >&2; exit 1')
    expect((yield* run(["service", "install"])).stderr).toContain("failed: no bus")
    expect((yield* run(["service", "status"])).stdout).toContain("not running")

    program("systemctl", 'echo "$2" >> "$HOME/calls"')
    expect((yield* run(["service", "install"], { node: "/a b/100%/$node" })).code).toBe(0)
    for (const line of [
      `ExecStart="/a b/100%%/$$node" "${script}"`,
      `Environment="PATH=${home}/bin"`,
      `Environment="UNTETHER_CONFIG_PATH=${configPath}"`,
      ...["KillMode=mixed", "TimeoutStopSec=150", "Restart=always", "RestartPreventExitStatus=78"],
      `EnvironmentFile=-${home}/${VARIABLES}`,
    ])
      expect(read(unit)).toContain(`\n${line}\n`)
    expect(read(`${unit}.bak`)).toContain("/opt/node")
    expect((yield* run(["service", "status"])).code).toBe(0)
    yield* run(["service", "uninstall"])
    expect([existsSync(unit), read(home, "calls")]).toEqual([
      false,
      "daemon-reload\nenable\nrestart\nis-active\ndisable\n",
    ])
    expect((yield* run(["service", "uninstall"])).stdout).toContain("not installed")
  }),
)

it.scopedLive("a launchd agent is installed, reported and removed", () =>
  Effect.gen(function* () {
    const { run, home, program, configure } = yield* makeWorld
    const mac = { platform: "darwin", cwd: "/R&D/<new>" } as const
    const agent = join(home, AGENT)
    configure(...CONFIG)
    program(
      "launchctl",
      `case $1 in bootstrap) echo on > "$HOME/on";; bootout) : > "$HOME/on";;
       print) test -s "$HOME/on" && echo "state = running";; esac`,
    )
    expect((yield* run(["service", "install"], mac)).code).toBe(0)
    expect(read(agent)).toMatch(/\/R&#38;D\/&#60;new&#62;[\s\S]*ExitTimeOut<\/key><integer>60/)
    expect((yield* run(["service", "status"], mac)).stdout).toMatch(/^running/)
    yield* run(["service", "uninstall"], mac)
    expect([existsSync(agent), read(home, "on")]).toEqual([false, ""])
  }),
)

/** A config, and managers that agree to everything. */
const makeReadyWorld = Effect.tap(makeWorld, ({ configure, program }) => {
  configure(...CONFIG)
  program("systemctl", "")
  program("loginctl", "echo Linger=yes")
  program("launchctl", 'test "$1" != print')
})

const INSTALL = ["service", "install"]
const AWKWARD = `a "b" 'c' $HOME \`id\` \\ 100% é\nFAKE=line`

it.scopedLive("the variables that the bridge and the engines use are recorded, where no agent may read them", () =>
  Effect.gen(function* () {
    const { run, home, program, write, configure, configPath } = yield* makeReadyWorld
    const file = join(home, VARIABLES)
    program("codex", "")
    write(join(home, "codex/config.toml"), 'model_providers.own.env_key = "OWN_KEY"')
    configure(
      ...["chat_id = 1", 'security.env_extra_allow = ["EXTRA"]', "[[triggers.crons]]", 'id = "a"'],
      ...['schedule = "0 9 * * *"', 'prompt = "Go"', 'fetch.type = "http_get"', 'fetch.url = "https://example.com"'],
      'fetch.headers.Authorization = "{{env.FEED_TOKEN}}"',
    )
    const kept = {
      ...{ CLAUDE_CODE_OAUTH_TOKEN: "made-up", CLAUDE_CONFIG_DIR: "/c", CODEX_HOME: join(home, "codex"), EXTRA: "" },
      ...{ FEED_TOKEN: "made-up", HTTPS_PROXY: "http://proxy", NODE_EXTRA_CA_CERTS: "/ca", OPENAI_API_KEY: "made-up" },
      ...{ OWN_KEY: "made-up", UNTETHER__TRANSPORTS__TELEGRAM__BOT_TOKEN: "1:made-up" },
    }
    const left = { DATABASE_URL: "x", AMP_API_KEY: "x", TERM: "x", SSH_AUTH_SOCK: "/tmp/x", UNTETHER_PROCESS: "x" }
    const { stdout, stderr } = yield* run(INSTALL, { env: { ...kept, ...left } })

    expect(stderr).toBe("")
    const lines = Object.entries(kept).map(([name, value]) => `${name}="${value}"`)
    expect(read(file).match(/^\w.*/gm)).toEqual(lines)
    expect(stdout).toContain(Object.keys(kept).join(", "))
    expect(stdout + stderr + read(home, UNIT)).not.toContain("made-up")
    expect(statSync(file).mode & 0o777).toBe(0o600)
    for (const config of [configPath, "/elsewhere/bot.toml"])
      expect(privatePaths(config, { HOME: home }).some((path) => isInside(path, file))).toBe(true)
  }),
)

it.scopedLive("a later install names the variables that it drops and keeps a copy; an uninstall leaves neither", () =>
  Effect.gen(function* () {
    const { run, home, write } = yield* makeReadyWorld
    const [file, copy] = [join(home, VARIABLES), join(home, `${VARIABLES}.bak`)]
    yield* run(INSTALL, { env: { GH_TOKEN: AWKWARD } })
    const old = read(write(file, `${read(file)} export BY_HAND=old\r\n`))
    const { stderr } = yield* run(INSTALL, { env: { BY_HAND: "new", "UNTETHER__PROJECTS__A-B__PATH": home } })
    expect(stderr).toMatch(/named UNTETHER__PROJECTS__A-B__PATH[\s\S]*no longer gets GH_TOKEN, which/)
    expect([read(file).match(/^\w.*/gm), read(copy)]).toEqual([['BY_HAND="new"'], old])
    expect([file, copy].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600])
    yield* run(["service", "uninstall"])
    expect([file, copy].filter(existsSync)).toEqual([])
  }),
)

it.scopedLive.runIf(has("systemd-analyze"))("systemd finds no fault in the unit", () =>
  Effect.gen(function* () {
    const { run, home } = yield* makeReadyWorld
    yield* run(INSTALL, { node: process.execPath })
    const { status, stderr } = spawnSync("systemd-analyze", ["verify", "--man=no", join(home, UNIT)])
    // It also reports on the machine's own units.
    expect([status, String(stderr).match(/.*untether\.service.*/g)]).toEqual([0, null])
  }),
)

it.scopedLive.runIf(has("python3"))("started as its plist says, the bridge has its variables and the job's pid", () =>
  Effect.gen(function* () {
    const { run, home, write, script } = yield* makeReadyWorld
    write(script, "console.log(JSON.stringify([process.pid, process.env.GH_TOKEN, process.env.PATH]))")
    yield* run(INSTALL, { platform: "darwin", node: process.execPath, env: { GH_TOKEN: AWKWARD } })
    const toJson = "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))"
    const job = JSON.parse(String(execFileSync("python3", ["-c", toJson], { input: read(home, AGENT) })))
    expect(job).toMatchObject({ ProcessType: "Interactive", ExitTimeOut: 60, KeepAlive: true })
    expect(read(home, AGENT)).not.toContain("GH_TOKEN")

    const [program, ...args] = job.ProgramArguments
    const { pid, stdout } = spawnSync(program, args, { env: job.EnvironmentVariables, cwd: job.WorkingDirectory })
    expect(JSON.parse(String(stdout))).toEqual([pid, AWKWARD, join(home, "bin")])
  }),
)

it.scopedLive("on macOS, it warns of the folders that a service may be kept out of", () =>
  Effect.gen(function* () {
    const { run, home, configure } = yield* makeReadyWorld
    const install = (cwd: string) => Effect.map(run(INSTALL, { platform: "darwin", cwd }), ({ stderr }) => stderr)
    expect(yield* install(join(home, "Documents-old"))).toBe("")
    mkdirSync(join(home, "Documents"))
    symlinkSync(join(home, "Documents"), join(home, "linked"))
    configure(...CONFIG, 'projects.shop.path = "~/linked"', 'projects.safe.path = "~/code"')
    expect(yield* install(join(home, "desktop"))).toContain(`out of ${home}/desktop, ${home}/linked ("Operation not`)
  }),
)

it.scopedLive("lingering is checked, and turned on only with consent", () =>
  Effect.gen(function* () {
    const { run, start, home, program } = yield* makeReadyWorld
    const command = `loginctl enable-linger ${userInfo().username}`
    const answering = Effect.fnUntraced(function* (key: string) {
      const install = yield* start(INSTALL, { terminal: true })
      yield* install.answer(/after you log out/, key)
      return yield* install.ended
    })
    program("loginctl", "exit 1")
    expect((yield* answering("y")).stderr).toContain(`\`sudo ${command}\``)

    program(
      "loginctl",
      `case $* in *enable-linger*) : > "$HOME/on";; *) test -e "$HOME/on" && echo Linger=yes || echo Linger=no;; esac`,
    )
    expect((yield* run(INSTALL)).stderr).toContain(`\`${command}\``)
    expect([(yield* answering("n")).code, existsSync(join(home, "on"))]).toEqual([0, false])
    expect((yield* answering("y")).stdout).toContain("Lingering is on")
    expect(yield* run(INSTALL, { terminal: true })).toMatchObject({ code: 0, stderr: "" })
  }),
)
