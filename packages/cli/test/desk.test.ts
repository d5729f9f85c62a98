import { existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { stateFolder } from "@untether/config"
import { Effect } from "effect"
import { serveControl, workerFolderOf } from "../src/worker/control.ts"
import { makeWorld } from "./world.ts"

const withAgents = Effect.tap(makeWorld, ({ program }) => void ["claude", "pi"].map((name) => program(name, "exit 0")))

describe("untether desk", () => {
  it.scopedLive("installs for the agents that are there, twice over, and takes out all that it put in", () =>
    Effect.gen(function* () {
      const { run, home, write } = yield* withAgents
      const theirs = write(join(home, ".pi/agent/extensions/mine.js"), "// mine")
      expect(yield* run(["desk", "status"])).toMatchObject({
        code: 1,
        stdout: "claude: not installed.\npi: not installed.\n",
      })
      yield* run(["desk", "install"])
      expect(yield* run(["desk", "install"])).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/^claude: installed[\s\S]*\npi: installed/),
      })
      expect(existsSync(join(home, ".codex"))).toBe(false)

      expect((yield* run(["desk", "uninstall"])).code).toBe(0)
      expect(readdirSync(join(home, ".claude"))).toEqual([])
      expect(readdirSync(join(theirs, ".."))).toEqual(["mine.js"])
    }),
  )

  it.scopedLive("leaves alone a skill of the user's that has its name", () =>
    Effect.gen(function* () {
      const { run, home, write } = yield* withAgents
      const skill = write(join(home, ".claude/skills/untether/SKILL.md"), "mine")
      expect(yield* run(["desk", "install"])).toMatchObject({
        code: 1,
        stdout: expect.stringMatching(/is not untether's/),
      })
      yield* run(["desk", "uninstall"])
      expect(readdirSync(join(skill, "..")).map((name) => readFileSync(join(skill, "..", name), "utf8"))).toEqual([
        "mine",
      ])
    }),
  )

  it.scopedLive("doctor asks the running bridge about another machine's terminals", () =>
    Effect.gen(function* () {
      const { run, configure, configPath: path } = yield* makeWorld
      configure('transport = "local"', "[machines.far]", 'exec = ["absent"]')
      const state = { engine: "pi", path: "/p", state: "installed", seen: { shortfall: "it is too old" } } as const
      const unused = () => Effect.dieMessage("doctor changes nothing")
      yield* serveControl(workerFolderOf({ path, folder: stateFolder(dirname(path), "local") }), {
        ...{ Restart: unused, Status: unused, Notify: unused },
        DeskPlugins: ({ machine, action }) =>
          machine === "far" && action === "status" ? Effect.succeed([state]) : unused(),
      })
      expect((yield* run(["doctor"])).stdout).toContain("- desk pi on far: warning (installed, but it is too old)")
    }),
  )

  it.scopedLive("belongs to one config, and doctor says what the last terminal could not do", () =>
    Effect.gen(function* () {
      const { run, home, write, configure } = yield* withAgents
      configure('transport = "local"', 'default_engine = "pi"')
      const other = write(join(home, "team/untether.toml"), 'transport = "local"')
      yield* run(["desk", "install"])
      expect((yield* run(["desk", "status", "--config-path", other])).stdout).toMatch(/another config's bridge/)
      const socket =
        /socket "(.*)"/.exec(readFileSync(join(home, ".pi/agent/extensions/untether.js"), "utf8"))?.[1] ?? ""
      write(join(socket, "../desk/claude.json"), '{"shortfall":"its mod did not load"}')
      const { stdout } = yield* run(["doctor"])
      expect(stdout).toMatch(/desk claude: warning \(installed, but its mod did not load\)\n- desk pi: ok/)
    }),
  )

  it.scopedLive("says what to do with no agent, no bridge for another machine, or a path too long for a socket", () =>
    Effect.gen(function* () {
      const { run, home, write } = yield* makeWorld
      const deep = write(join(home, "d".repeat(100), "untether.toml"), "")
      expect((yield* run(["desk", "install"])).stderr).toMatch(/No agent that can share/)
      expect((yield* run(["desk", "install", "--machine", "far"])).stderr).toMatch(/none is running/)
      expect((yield* run(["desk", "install", "--config-path", deep])).stderr).toMatch(/too long for a socket/)
    }),
  )
})
