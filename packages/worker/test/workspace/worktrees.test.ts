import { spawnSync } from "node:child_process"
import { chmodSync } from "node:fs"
import { expect, it } from "@effect/vitest"
import { BAD_BRANCH_NAME } from "@untether/machine"
import { FINAL, makeRepository, startTestBridge } from "@untether/testkit/test-bridge"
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

it.effect(
  "checks a worktree out through the filters in the repository's config",
  scenario(function* (bench) {
    const { project } = bench
    project.init()
    for (const way of ["clean", "smudge"]) project.git("config", `filter.cipher.${way}`, "tr a-z n-za-m")
    project.commit({ ".gitattributes": "secret filter=cipher\n", secret: "plain" })
    expect(project.git("show", "HEAD:secret")).toBe("cynva")
    expect(folderAt(yield* directory(bench, "feat")).contents().secret).toBe("plain")
  }),
)

it.effect(
  "makes a worktree again after its folder was deleted or emptied, and forgets no other",
  scenario(function* (bench) {
    const { project, outside } = bench
    project.init()
    project.commit({ a: "1" })
    for (const name of ["unmounted", "by-hand"]) {
      project.git("worktree", "add", "-q", outside.at(name))
      outside.remove(name)
    }
    const tree = folderAt(yield* directory(bench, "fix/tax"))
    tree.commit({ a: "2" })
    for (const emptied of [false, true]) {
      project.remove(".worktrees")
      if (emptied) folderAt(tree.root)
      const guess = { path: project.root, worktreesDir: ".worktrees", branch: "fix/tax", existingOnly: true }
      expect((yield* Effect.flip(bench.workspace.directoryFor(guess))).reason).toBe("missing")
      expect(yield* directory(bench, "fix/tax")).toBe(tree.root)
      expect([tree.contents(), tree.git("branch", "--show-current")]).toEqual([{ a: "2" }, "fix/tax"])
    }
    expect(yield* directory(bench, "by-hand")).toBe(project.at(".worktrees/by-hand"))
    expect(project.git("worktree", "list")).toContain("unmounted")
  }),
)

it.effect(
  "runs a project that is a subfolder of its repository in the same subfolder of the worktree",
  scenario(function* (bench) {
    const { project } = bench
    project.init()
    project.commit({ a: "1" })
    project.git("branch", "older")
    project.commit({ "packages/web/index": "1" })
    const web = { ...bench, project: folderAt(project.at("packages/web")) }
    for (const _ of ["made", "reused"])
      expect(yield* directory(web, "feat")).toBe(web.project.at(".worktrees/feat/packages/web"))
    expect((yield* Effect.flip(directory(web, "older"))).message).toContain("`packages/web/`, is not on `older`")
    expect(project.git("status", "--porcelain")).toBe("")
  }),
)

it.scoped("makes a worktree again for a prompt that was queued before it was removed", () =>
  Effect.gen(function* () {
    const { chat, project, offers, replyTo } = yield* startTestBridge()
    const files = folderAt(yield* makeRepository(project))
    yield* chat.say("@feat/x [[ask: Well? | yes]]")
    const question = yield* offers(/yes/)
    const queued = yield* chat.say("/queue @feat/x [[write: new.txt | x]]")
    yield* replyTo(queued, /^queued/)
    files.git("worktree", "remove", ".worktrees/feat/x")
    yield* chat.tap(question, "yes")
    yield* replyTo(queued, FINAL)
    expect(Object.keys(files.contents(".worktrees"))).toEqual([
      ".worktrees/feat/x/README.md",
      ".worktrees/feat/x/new.txt",
    ])
  }),
)

it("judges a branch's name as git does", () => {
  const odd = [..." ~^:?*[]\\@{}.-/#é😀\t\x7f\x80", "..", "@{", "//", ".lock", "/.", "./", ".lock/", "HEAD"]
  for (const name of odd.flatMap((part) => [`${part}a`, `a${part}b`, `a${part}`])) {
    const { status } = spawnSync("git", ["check-ref-format", "--branch", name])
    expect([name, BAD_BRANCH_NAME.test(name)]).toEqual([name, status !== 0])
  }
})
