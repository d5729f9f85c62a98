import { copyFileSync, readFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { expect, it } from "@effect/vitest"
import { TOKEN } from "@untether/testkit/telegram/index"
import { Effect } from "effect"
import { vi } from "vitest"
import { makeFar, useBundle } from "./far.ts"
import { eventually, makeBotWorld } from "./world.ts"

vi.setConfig({ testTimeout: 120_000 })
const bundle = useBundle()

/** An installation whose `ssh` leads to another home, and records all that it is given. */
const makeWorlds = Effect.gen(function* () {
  const world = yield* makeBotWorld
  const far = yield* makeFar()
  copyFileSync(bundle, join(dirname(world.script), basename(bundle)))
  const record = join(world.home, "record")
  const there = far.exec.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ")
  world.program("ssh", `PATH=/usr/bin:/bin; { env; echo "$@"; } >>${record}; tee -a ${record} | ${there} sh`)
  return { ...world, far, sent: () => readFileSync(record, "latin1") }
})

it.scopedLive("machine add reports the engines there, saves the machine, and leaves no worker or token", () =>
  Effect.gen(function* () {
    const { setUp, run, config, far, sent } = yield* makeWorlds
    setUp("# a comment")
    const before = config()
    const { code, stdout } = yield* run(["machine", "add", "build", "me@far"], { env: { MY_BOT: `bot${TOKEN}` } })
    expect([code, stdout]).toEqual([0, expect.stringContaining("- engine scripted on build: ok")])
    expect(config()).toContain(before)
    expect(config()).toMatch(/\[machines\.build]\nssh = "me@far"/)
    expect(sent()).toContain("privatePaths")
    expect(sent()).not.toContain(TOKEN)
    yield* eventually(() => far.files().length === 1)
    expect((yield* run(["machine", "add", "build", "other"])).stderr).toContain("a machine `build` already")
  }),
)

it.scopedLive("machine add mends a config whose project names the machine", () =>
  Effect.gen(function* () {
    const { setUp, run } = yield* makeWorlds
    setUp("[projects.api]", 'machine = "build"', 'path = "~/api"')
    const { code, stdout } = yield* run(["machine", "add", "build", "far"])
    expect([code, stdout]).toEqual([0, expect.stringMatching(/project api on build: error .*\$far\/api/)])
  }),
)

it.scopedLive("machine add saves nothing that does not work, and says why", () =>
  Effect.gen(function* () {
    const { setUp, run, config, program } = yield* makeWorlds
    setUp()
    const before = config()
    const refusal = (...args: ReadonlyArray<string>) =>
      Effect.map(run(["machine", "add", ...args]), ({ code, stderr }) => `${code} ${stderr}`)
    expect(yield* refusal("local", "far")).toMatch(/^1 .*bridge's own machine/)
    expect(yield* refusal("build", "far -p 2222")).toMatch(/^1 .*<host> must be/)
    program("ssh", "echo 'Host key verification failed.' >&2; exit 255")
    expect(yield* refusal("build", "far")).toMatch(/^1 .*not added. Its host key is not known. Run `ssh far`/)
    expect(config()).toBe(before)
  }),
)

it.scopedLive("doctor checks each machine and its projects, whichever others are away", () =>
  Effect.gen(function* () {
    const { setUp, run, far } = yield* makeWorlds
    far.write("api/README.md", "")
    setUp(
      ...["[machines.build]", 'ssh = "far"', "[machines.box]", 'exec = ["absent"]'],
      ...["[projects.api]", 'machine = "build"', 'path = "~/api"', 'default_engine = "pi"'],
    )
    const { code, stdout } = yield* run(["doctor"])
    expect(code).toBe(1)
    for (const line of ["machine build: ok", "project api on build: ok", "engine scripted on build: ok"])
      expect(stdout).toContain(`- ${line}`)
    expect(stdout.match(/(?<=^- )[\w ]+(?=: error)/gm)).toEqual(["engine pi on build", "machine box"])
  }),
)
