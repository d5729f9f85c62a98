import { chmodSync } from "node:fs"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { type Bench, folderAt, scenario } from "./project.ts"

const directory = ({ workspace, project }: Bench, branch?: string, base?: string) =>
  workspace.directoryFor({ path: project.root, worktreesDir: ".worktrees", branch, base })

it.effect(
  "runs in the project itself with no branch, or the one checked out",
  scenario(function* (bench) {
    expect(yield* directory(bench)).toBe(bench.project.root)
    expect((yield* Effect.flip(directory(bench, "main"))).reason).toBe("not-a-repository")
    bench.project.init()
    expect(yield* directory(bench, "main")).toBe(bench.project.root)
    expect((yield* Effect.flip(directory(bench, "new"))).message).toContain("first commit")
    bench.project.remove("")
    expect((yield* Effect.flip(directory(bench))).message).toContain("is not a directory")
  }),
)

it.effect(
  "makes one worktree for two messages at once, unseen by git status and running no hook",
  scenario(function* (bench) {
    const { project, outside } = bench
    project.init()
    project.commit({ a: "1" })
    project.write({ ".git/hooks/post-checkout": `#!/bin/sh\ntouch ${outside.at("ran")}` })
    chmodSync(project.at(".git/hooks/post-checkout"), 0o755)
    const both = yield* Effect.all([directory(bench, "fix/cart"), directory(bench, "fix/cart")], { concurrency: 2 })
    expect(both).toEqual([project.at(".worktrees/fix/cart"), project.at(".worktrees/fix/cart")])
    expect(folderAt(both[0]).git("branch", "--show-current")).toBe("fix/cart")
    expect(project.git("status", "--porcelain")).toBe("")
    expect(outside.has("ran")).toBe(false)
    expect(yield* bench.workspace.describeRepository(both[0])).toEqual({ path: project.root, base: "main" })
  }),
)

it.effect(
  "starts from the local branch, then origin's, then the base",
  scenario(function* (bench) {
    const { project, outside } = bench
    const origin = folderAt(outside.at("origin"))
    origin.init()
    origin.commit({ from: "main" })
    origin.git("switch", "-qc", "theirs")
    origin.commit({ from: "theirs" })
    origin.git("switch", "-q", "main")
    project.git("clone", "-q", origin.root, ".")
    project.git("switch", "-qc", "mine")
    project.commit({ from: "mine" })
    project.git("switch", "-q", "--detach")
    const start = (branch: string, base?: string) =>
      Effect.map(directory(bench, branch, base), (path) => folderAt(path).contents().from)
    expect(yield* Effect.all([start("mine"), start("theirs"), start("new"), start("based", "mine")])).toEqual([
      "mine",
      "theirs",
      "main",
      "mine",
    ])
    expect(
      project.git("for-each-ref", "--format=%(upstream:short)", "refs/heads/new", "refs/heads/theirs").trim(),
    ).toBe("origin/theirs")
    expect((yield* Effect.flip(directory(bench, "other", "nowhere"))).message).toContain("nowhere")
    expect((yield* bench.workspace.describeRepository(project.root)).base).toBe("origin/main")
  }),
)

it.effect(
  "refuses bad names, and places that are not worktrees",
  scenario(function* (bench) {
    const { project, outside } = bench
    project.init()
    project.commit({ ".worktrees/plain/file": "1" })
    project.link(".worktrees/out", outside.root)
    for (const branch of [
      "",
      "/a",
      "a/../b",
      "..",
      "-f",
      "a b",
      "a//b",
      "a.lock",
      "HEAD",
      "@{-1}",
      "a\0",
      "out/x",
      "plain",
    ])
      expect([branch, (yield* Effect.flip(directory(bench, branch))).reason]).toEqual([branch, "refused"])
  }),
)
