import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { makeWorld } from "./world.ts"

// PATH holds nothing but the stand-ins, so no real service manager can be reached.
const CONFIG = ['bot_token = "1:token"', "chat_id = 1"]
const read = (...path: Array<string>) => readFileSync(join(...path), "utf8")

it.scopedLive("a systemd unit is installed, reported and removed", () =>
  Effect.gen(function* () {
    const { run, home, program, configure, configPath, script } = yield* makeWorld
    const unit = join(home, ".config/systemd/user/untether.service")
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
      ...["KillMode=mixed", "TimeoutStopSec=150", "Restart=always"],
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
    const agent = join(home, "Library/LaunchAgents/untether.plist")
    configure(...CONFIG)
    program(
      "launchctl",
      `case $1 in bootstrap) echo on > "$HOME/on";; bootout) : > "$HOME/on";;
       print) test -s "$HOME/on" && echo "state = running";; esac`,
    )
    expect((yield* run(["service", "install"], mac)).code).toBe(0)
    expect(read(agent)).toMatch(/\/R&#38;D\/&#60;new&#62;[\s\S]*ExitTimeOut<\/key><integer>150/)
    expect((yield* run(["service", "status"], mac)).stdout).toMatch(/^running/)
    yield* run(["service", "uninstall"], mac)
    expect([existsSync(agent), read(home, "on")]).toEqual([false, ""])
  }),
)
