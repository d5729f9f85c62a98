import { existsSync } from "node:fs"
import { join } from "node:path"
import { PassThrough } from "node:stream"
import { expect, it } from "@effect/vitest"
import { lawful, makeRunner } from "@untether/core"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { makeRepository } from "@untether/testkit/test-bridge"
import { Effect, Stream } from "effect"
import { runWithPermissions } from "../src/run/plan-auto.ts"
import { makeWorld, SAMPLE } from "./world.ts"

const worldWith = (...lines: Array<string>) =>
  Effect.tap(makeWorld, ({ configure }) => configure(`plugins.enabled = ["${SAMPLE}"]`, ...lines))

it.scopedLive("the answer goes to stdout and progress to stderr, in the project named", () =>
  Effect.gen(function* () {
    const { run, home } = yield* worldWith('permissions = "full"', 'projects.shop.path = "~/shop"')
    const { code, stdout, stderr } = yield* run([
      "run",
      "--project",
      "Shop",
      "[[bash: make]]",
      "[[write: a | b]] [[say: built]]",
    ])
    expect([code, stdout]).toEqual([0, "built\n"])
    expect(stderr).toMatch(/✓ make\n[\s\S]*done · scripted · /)
    expect(existsSync(join(home, "shop/a"))).toBe(true)
    expect((yield* run(["run", "--project", "nope", "hi"])).stderr).toContain("no project")
    expect((yield* run(["run", "--engine", "nope", "hi"])).stderr).toContain("no engine")
  }),
)

it.scopedLive("all that the agent says is printed once: narration with the progress, the rest as the answer", () =>
  Effect.gen(function* () {
    const { run } = yield* worldWith('permissions = "full"')
    const script = "[[aside: Looking.]] [[bash: ls]] [[aside: One.\nTwo.]] [[bash: make]] [[say: Saved.]]"
    const { stdout, stderr } = yield* run(["run", script])
    expect(stdout).toBe("One.\nTwo.\n\nSaved.\n")
    expect(stderr).toMatch(/^Looking\.\n✓ ls\n✓ make\n/)
  }),
)

it.scopedLive("--json prints the events, takes no word of the prompt, and resumes", () =>
  Effect.gen(function* () {
    const { run } = yield* worldWith()
    const eventsIn = ({ stdout }: { stdout: string }) =>
      stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
    const first = eventsIn(yield* run(["run", "--json", "no", "thanks"]))
    expect([first[0]._tag, first.at(-1).outcome]).toEqual(["Started", "done"])
    const again = yield* run(["run", "--resume", first[0].sessionId], { input: () => [Buffer.from("[[history]]\n")] })
    expect(again.stdout).toContain("no thanks")
  }),
)

it.scopedLive("--json does not repeat a long message for each of its words", () =>
  Effect.gen(function* () {
    const { run } = yield* worldWith()
    const { stdout } = yield* run(["run", "--json", `[[drip: 0${" | word".repeat(1000)}]]`])
    const lengths = stdout.split("\n").flatMap((line) => /"kind":"text","text":"(\w+)"/.exec(line)?.[1]?.length ?? [])
    expect([lengths[0], lengths.at(-1)]).toEqual([4, 4000])
    expect(lengths.length).toBeLessThan(70)
  }),
)

it.scopedLive("with nobody to ask, a request is denied and reported; a failure exits 1", () =>
  Effect.gen(function* () {
    const { run } = yield* worldWith()
    const { stdout, stderr } = yield* run(["run", "[[bash: rm \x1b[2Kall]] [[results]]"])
    expect(stdout).toContain("denied")
    expect(stderr).toMatch(/denied, as nobody is here to ask: .*rm \\u\{1b\}\[2Kall/)
    expect(yield* run(["run", "[[fail: login]]"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/\nerror: /),
    })
  }),
)

it.scopedLive("in a terminal, approvals and questions are asked", () =>
  Effect.gen(function* () {
    const { start } = yield* worldWith()
    const prompt = "[[bash: make]] [[bash: rm]] [[ask: Which? | red | blue]] [[ask: Name? | Sam]] [[results]]"
    const run = yield* start(["run", prompt], { terminal: true })
    yield* run.answer(/: make\n[\s\S]*Approve\?/, "y")
    yield* run.answer(/: rm\n[\s\S]*Approve\?/, "n")
    yield* run.answer(/Which\?/, "↓\r")
    yield* run.answer(/Name\?/, "↓\r")
    yield* run.answer(/Your answer/, "Kim\r")
    expect((yield* run.ended).stdout).toMatch(/approved[\s\S]*denied[\s\S]*blue[\s\S]*Kim/)
  }),
)

it.scopedLive("plan-auto approves its own plan", () =>
  Effect.gen(function* () {
    const { run } = yield* worldWith('permissions = "plan-auto"')
    const { stdout, stderr } = yield* run(["run", "[[plan: do it]] [[results]]"])
    expect([stdout, stderr.includes("plan:\ndo it")]).toEqual(["results: approved\n", true])
  }),
)

it.scopedLive("plan-auto goes on at full, as one run, where the answer is the plan", () =>
  Effect.gen(function* () {
    const { engine, turns } = scriptedEngine("plain", { capabilities: { plans: false } })
    const runner = yield* makeRunner(engine)
    const play = (prompt: string) =>
      Effect.map(Stream.runCollect(lawful("plain", runWithPermissions(runner, { prompt }, "plan-auto"))), (events) => [
        ...events,
      ])
    expect(yield* play('[[usage: {"costUsd":1} ]] [[say: do it]]')).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ detail: { kind: "plan", text: "do it" } }),
        expect.objectContaining({ outcome: "done", answer: "ok", usage: { costUsd: 1 } }),
      ]),
    )
    expect((yield* play("[[fail: login]]")).at(-1)).toMatchObject({ outcome: "error" })
    expect(turns.map(({ settings }) => settings.level)).toEqual(["plan", "full", "plan"])
    expect(turns[1]?.sessionId).toBe(turns[0]?.sessionId)
  }),
)

it.scopedLive("a signal, or Ctrl-C at a prompt, ends the run as cancelled", () =>
  Effect.gen(function* () {
    const { start } = yield* worldWith()
    const hung = yield* start(["run", "--json", "[[hang]]"])
    yield* Effect.zipRight(hung.sees(/Started/), hung.signal)
    expect(yield* hung.ended).toMatchObject({ code: 130, stdout: expect.stringContaining('"outcome":"cancelled"') })
    const asking = yield* start(["run", "[[bash: make]]"], { terminal: true })
    yield* Effect.zipRight(asking.sees(/Approve\?/), asking.pressCtrlC)
    expect(yield* asking.ended).toMatchObject({ code: 130, stderr: expect.stringContaining("cancelled · scripted") })
  }),
)

it.scopedLive("piped input follows the prompt, and an endless one is refused", () =>
  Effect.gen(function* () {
    const { run } = yield* worldWith()
    const piped = () => [Buffer.from("  the lo"), Buffer.from("g [[say: read]]\n")]
    for (const words of [["explain"], ["explain", "-"]])
      expect((yield* run(["run", ...words], { input: piped })).stdout).toBe("read\n")
    function* endless() {
      while (true) yield Buffer.alloc(2 ** 20)
    }
    expect(yield* run(["run", "explain"], { input: endless })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("over 10 MB"),
    })
  }),
)

it.scopedLive("a pipe that stays open and silent is given up on, with a warning", () =>
  Effect.gen(function* () {
    const { stdout, stderr } = yield* (yield* worldWith()).run(["run", "[[say: ran]]"], {
      input: () => new PassThrough(),
    })
    expect([stdout, stderr]).toEqual(["ran\n", expect.stringContaining("Nothing was piped in")])
  }),
)

it.scopedLive("--permissions beats the config, and --branch runs in the worktree that a chat would use", () =>
  Effect.gen(function* () {
    const { run, home } = yield* worldWith(
      'permissions = "ask"',
      'projects.shop = { path = "~/shop", worktrees_dir = "~/trees" }',
    )
    const [shop, loose] = [yield* makeRepository(join(home, "shop")), yield* makeRepository(join(home, "loose"))]
    expect((yield* run(["run", "--permissions", "Full", "[[bash: make]] [[results]]"])).stderr).toContain("✓ make")
    const refused = yield* run(["run", "--permissions", "all", "--branch", "never", "hi"], { cwd: shop })
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("one of: ") })

    const writing = (file: string) => ["--permissions", "full", `[[write: ${file} | text]]`]
    yield* run(["run", "--project", "shop", "--branch", "@fix/cart", ...writing("a")])
    yield* run(["run", "--branch", "next", ...writing("b")], { cwd: join(home, "trees/fix/cart") })
    yield* run(["run", "--branch", "next", ...writing("c")], { cwd: loose })
    const files = ["trees/fix/cart/a", "trees/next/b", "loose/.worktrees/next/c", "trees/never"]
    expect(files.map((file) => existsSync(join(home, file)))).toEqual([true, true, true, false])
    expect((yield* run(["run", "--branch", "a..b", "hi"], { cwd: shop })).stderr).toContain("not a valid branch")
    expect((yield* run(["run", "--branch", "next", "hi"])).stderr).toContain("not in a git repository")
  }),
)
