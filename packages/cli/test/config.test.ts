import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { TOKEN } from "@untether/testkit/telegram/index"
import { makeRepository } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { makeWorld } from "./world.ts"

it.scopedLive("config sets, gets, lists and unsets, with negative numbers as values and secrets hidden", () =>
  Effect.gen(function* () {
    const { run, configPath } = yield* makeWorld
    const key = "transports.telegram.chat_id"
    expect((yield* run(["config", "path"])).stdout).toBe(`${configPath}\n`)
    expect((yield* run(["config", "set", key, "-100123"])).stdout).toBe(`updated ${key} = -100123\n`)
    expect((yield* run(["config", "set", "transports.telegram.bot_token", TOKEN])).stdout).toContain("<hidden>")
    expect((yield* run(["config", "get", key])).stdout).toBe("-100123\n")
    expect((yield* run(["config", "get", "transports.telegram.bot_token"])).stdout).toBe('"<hidden>"\n')
    expect((yield* run(["config", "unset", key])).code).toBe(0)
    expect((yield* run(["config", "list"])).stdout).toBe('transports.telegram.bot_token = "<hidden>"\n')
    expect((yield* run(["config", "set", "progress.max_action", "3"])).stderr).toMatch(/^warning: .*Did you mean/)
  }),
)

it.scopedLive("config exits 1 for what is absent and 2 for what is wrong", () =>
  Effect.gen(function* () {
    const { run, configure, config, write, home } = yield* makeWorld
    const codeOf = (...args: Array<string>) => Effect.map(run(["config", ...args]), ({ code }) => code)
    expect([yield* codeOf("list"), yield* codeOf("get", "a")]).toEqual([1, 2])
    configure("[progress]", "max_actions = 3")
    const before = config()
    expect([yield* codeOf("get", "a"), yield* codeOf("unset", "a"), yield* codeOf("get", "progress")]).toEqual([
      1, 1, 2,
    ])
    expect(yield* codeOf("set", "progress.max_actions", "-1")).toBe(2)
    expect(config()).toBe(before)
    expect(yield* codeOf("list", "--config-path", write(join(home, "other.toml"), "[broken"))).toBe(2)
  }),
)

it.scopedLive("init registers the repository, and replaces a project only when told to", () =>
  Effect.gen(function* () {
    const { run, start, home, config } = yield* makeWorld
    const cwd = yield* makeRepository(join(home, "My-Shop"))
    expect((yield* run(["init"])).stderr).toContain("not in a git repository")
    expect((yield* run(["init", "claude"], { cwd })).stderr).toContain("an engine's name")
    expect((yield* run(["init", "--default"], { cwd })).code).toBe(0)
    expect(config()).toMatch(/default_project = "my_shop"[\s\S]*My-Shop"[\s\S]*worktree_base = "main"/)

    const other = yield* makeRepository(join(home, "other"))
    expect((yield* run(["init", "MY_SHOP"], { cwd: other })).code).toBe(1)
    const asked = yield* start(["init", "MY_SHOP"], { cwd: other, terminal: true })
    yield* asked.answer(/Replace the project my_shop/, "y")
    expect((yield* asked.ended).code).toBe(0)
    expect(config()).toContain(other)
    expect(config()).not.toMatch(/MY_SHOP|My-Shop/)
  }),
)
