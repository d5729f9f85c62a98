import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { appears, COMMIT, withRepository } from "./branch-bench.ts"
import { type Folder, folderAt, pathsOf, scenario } from "./project.ts"

const committed = (folder: Folder) => folder.git("show", "--format=", "--name-status", "--no-renames").split("\n")
const TOKEN = `ghp_${"x".repeat(36)}`

describe("a commit", () => {
  it.effect(
    "takes every kind of change, whatever the files are called, as the user",
    scenario(function* (bench) {
      const { project } = bench
      const { plan } = withRepository(bench)
      project.commit({ "old.txt": "a\nb\nc\n", gone: "1", swap: "2", untracked: "3" })
      project.git("rm", "-q", "--cached", "untracked")
      project.move("old.txt", "new.txt")
      for (const path of ["gone", "swap"]) project.remove(path)
      project.write({ ".gitignore": "untracked\n", "swap/inner": "i", "-n": "n", ":(glob)*": "g", "a\nb": "l" })
      writeFileSync(Buffer.from(project.at("caf\xe9"), "latin1"), "é")
      const planned = yield* plan(project, COMMIT)
      const outcome = yield* planned.run("--amend $(date)\n\n# a body")
      expect(outcome).toMatchObject({ result: "done", commit: project.git("rev-parse", "HEAD"), paths: [] })
      expect(project.git("log", "-1", "--format=%an %B")).toBe("Someone --amend $(date)\n\n# a body")
      expect(committed(project)).toEqual(expect.arrayContaining(["D\tuntracked", "A\tswap/inner", 'A\t"caf\\351"']))
      expect([project.git("status", "--short"), project.has("untracked")]).toEqual(["", true])
    }),
  )

  it.effect(
    "leaves out secrets until they are asked for, and private files and worktrees always, even if staged",
    scenario(function* (bench) {
      const { project, configure } = bench
      const { plan, branch } = withRepository(bench)
      yield* branch("fix")
      configure({ privatePaths: [project.at("untether.toml")] })
      project.write({ "untether.toml": "t", ".env": "A=1", ".env.example": "A=", "app.js": `key = "${TOKEN}"` })
      project.write({
        ".outbox/a.png": "p",
        ".worktrees/stale/a": "a",
        ".gitattributes": "vault filter=crypt\n",
        vault: "v",
      })
      folderAt(project.at("nested")).init()
      project.git("add", "untether.toml", ".env")
      const first = yield* plan(project, COMMIT)
      expect(first.suspects.map(({ path, reason }) => `${path} ${reason}`)).toEqual([
        ".env name",
        "app.js content",
        "vault no-filter",
      ])
      expect(first.leftOut.map(({ path }) => path)).toEqual([
        ".outbox/a.png",
        ".worktrees/stale/a",
        "untether.toml",
        "nested/",
      ])
      yield* first.run()
      expect(committed(project)).toEqual(["A\t.env.example", "A\t.gitattributes"])
      expect(project.git("diff", "--cached", "--name-only")).toBe(".env\nuntether.toml")
      yield* (yield* plan(project, { ...COMMIT, withSecrets: true })).run()
      expect(committed(project)).toEqual(["A\t.env", "A\tapp.js", "A\tvault"])
    }),
  )

  it.effect(
    "acts only on what was shown, and only once",
    scenario(function* (bench) {
      const { project } = bench
      const { plan, refusal } = withRepository(bench)
      project.write({ a: "one\n" })
      const stale = yield* plan(project, COMMIT)
      project.write({ a: "other\n" })
      expect((yield* stale.run()).result).toBe("changed")
      expect(yield* refusal(project, COMMIT, [project.root])).toContain("A run is working")
      project.write({ ".git/index.lock": "" })
      expect(yield* refusal(project, COMMIT)).toContain("Another git command")
      project.remove(".git/index.lock")
      const { run } = yield* plan(project, COMMIT)
      const [one, two] = yield* Effect.all([run("m", "id"), run("m", "id")], { concurrency: 2 })
      expect([one.result, two, yield* run("m", "id")]).toEqual(["done", one, one])
      expect(yield* refusal(project, COMMIT)).toBe("There is nothing to commit.")
    }),
  )

  it.effect(
    "shows a failing hook's output without secrets, and leaves the index as it was",
    scenario(function* (bench) {
      const { project, env } = bench
      const { take, hook } = withRepository(bench)
      Object.assign(env, { UNTETHER__BOT_TOKEN: "the-bot-token", OTHER: "unrelated", GH_TOKEN: "my-gh-token" })
      project.write({ a: "staged" })
      project.git("add", "a")
      project.write({ a: "edited", b: "b" })
      hook(
        "pre-commit",
        `env > .git/seen; echo "lint $GH_TOKEN ${TOKEN} https://me:pw@host/x" >&2; read answer; exit 1`,
      )
      expect(yield* take(project, COMMIT)).toEqual({ result: "failed", output: "lint ••• ••• https://•••@host/x" })
      expect(folderAt(project.at(".git")).contents().seen).not.toMatch(/the-bot-token|unrelated/)
      expect([project.git("status", "--short"), project.git("show", ":a")]).toEqual(["AM a\n?? b", "staged"])
      expect(readdirSync(project.at(".git")).filter((name) => name.startsWith("index"))).toEqual(["index"])

      hook("pre-commit", "echo tidy > a; echo more > c; git add a c")
      expect(yield* take(project, COMMIT)).toMatchObject({ result: "done", paths: ["c"] })
      expect([project.git("status", "--short"), project.git("show", "HEAD:a")]).toEqual(["", "tidy"])
    }),
  )

  it.effect(
    "stops a hook that hangs, and knows whether the commit was made by then",
    scenario(function* (bench) {
      const { project } = bench
      const { take, hook } = withRepository(bench)
      project.write({ a: "a" })
      for (const [name, result, left] of [
        ["pre-commit", "timed-out", "?? a"],
        ["post-commit", "done", ""],
      ] as const) {
        hook(name, `touch .git/in-${name}; sleep 60`)
        const taking = yield* Effect.fork(take(project, COMMIT))
        yield* appears(project, `.git/in-${name}`)
        yield* TestClock.adjust("10 minutes")
        expect([(yield* Fiber.join(taking)).result, project.git("status", "--short")]).toEqual([result, left])
        project.remove(`.git/hooks/${name}`)
      }
    }),
  )

  it.effect(
    "runs the repository's filter only once it is confirmed",
    scenario(function* (bench) {
      const { project } = bench
      const { plan, status } = withRepository(bench)
      project.git("config", "filter.crypt.clean", "touch .git/ran; tr a-z n-za-m")
      project.commit({ ".gitattributes": ".env filter=crypt\n", ".env": "one" })
      project.write({ ".env": "hush" })
      project.remove(".git/ran")
      const planned = yield* plan(project, COMMIT)
      expect([planned.uncertain, planned.suspects, project.has(".git/ran")]).toEqual([[".env"], [], false])
      yield* planned.run()
      expect(project.git("show", "HEAD:.env")).toBe("uhfu")
      expect((yield* status(project)).head.commit).toBe(project.git("rev-parse", "HEAD"))
    }),
  )

  it.effect(
    "keeps to a project's subfolder, and names what its worktree has outside",
    scenario(function* (bench) {
      const { plan, branch } = withRepository(bench, { subfolder: "web" })
      const tree = yield* branch("fix")
      tree.write({ a: "a", "../shared": "s" })
      const planned = yield* plan(tree, COMMIT)
      expect([pathsOf(planned), planned.leftOut]).toEqual([["a"], [{ path: "../shared", reason: "outside" }]])
      yield* planned.run()
      expect([committed(tree), tree.git("status", "--short")]).toEqual([["A\tweb/a"], "?? ../shared"])
    }),
  )

  it.effect(
    "that an earlier worker began is not made again, nor said to be undone",
    scenario(function* (bench) {
      const { project, outside, machine, startWorker } = bench
      const { folderOf, hook } = withRepository(bench)
      hook("pre-commit", `echo ran >> ${outside.at("runs")}; until [ -e ${outside.at("go")} ]; do sleep 0.05; done`)
      project.write({ a: "a" })
      const request = { folder: folderOf(project), step: COMMIT, busy: [] }
      const step = { ...request, state: (yield* machine.PlanGit(request)).state, message: "A", callId: "commit-1" }
      const first = yield* Effect.fork(machine.RunGit(step))
      yield* appears(outside, "runs")
      expect(yield* (yield* startWorker).RunGit(step)).toMatchObject({ result: "interrupted" })
      outside.write({ go: "" })
      expect(yield* first).toMatchObject({ result: "done" })
      expect([readFileSync(outside.at("runs"), "utf8"), readdirSync(outside.at("git-steps"))]).toEqual(["ran\n", []])
    }),
  )

  it.effect(
    "begins an unborn branch, and is refused with no branch, mid-merge or with no identity",
    scenario(function* (bench) {
      const { project } = bench
      const { take, refusal, status } = withRepository(bench)
      project.git("checkout", "-q", "--orphan", "fresh")
      project.write({ "README.md": "other\n" })
      expect(yield* status(project)).toMatchObject({ head: { branch: "fresh", commit: undefined }, uncommitted: 1 })
      expect((yield* take(project, COMMIT)).result).toBe("done")
      expect(() => project.git("merge", "--allow-unrelated-histories", "main")).toThrow()
      expect(yield* refusal(project, COMMIT)).toContain("A merge is unfinished")
      project.git("merge", "--abort")
      project.git("checkout", "-q", "--detach")
      project.write({ a: "a" })
      expect(yield* refusal(project, COMMIT)).toContain("detached")
      project.git("checkout", "-q", "fresh")
      project.git("config", "--remove-section", "user")
      project.git("config", "user.useConfigOnly", "true")
      expect(yield* refusal(project, COMMIT)).toContain("does not know who you are")
    }),
  )
})
