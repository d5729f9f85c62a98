import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { appears, MERGE, PUSH, REMOVE, script, withRepository } from "./branch-bench.ts"
import { folderAt, pathsOf, scenario } from "./project.ts"

describe("a branch's status and diff", () => {
  it.effect(
    "go by the branch that it was started from, wherever the main checkout has gone since",
    scenario(function* (bench) {
      const { project, workspace } = bench
      const { branch, status, folderOf } = withRepository(bench)
      project.git("checkout", "-qb", "develop")
      project.commit({ theirs: "1\n" })
      const tree = yield* branch("fix/cart")
      project.commit({ later: "2\n" })
      project.git("checkout", "-qb", "other")
      tree.commit({ a: "committed\n", ".env": "hush\n" })
      tree.write({ b: "loose\n" })
      expect(yield* status(tree)).toMatchObject({
        base: { name: "develop", ahead: 1, behind: 1, merged: false },
        ...{ uncommitted: 1, remote: undefined, hasRemotes: false, removable: true },
      })
      const folder = { ...folderOf(tree), denyGlobs: [".env"] }
      const diff = yield* workspace.branchDiff({ folder })
      expect([diff.since, pathsOf(diff), diff.withheld]).toEqual(["develop", [".env", "a", "b"], [".env"]])
      const { patch } = yield* workspace.branchDiff({ folder, patchOnly: [".env", "b"] })
      expect(patch.match(/^\+\w+/gm)).toEqual(["+loose"])
      expect(yield* workspace.branchDiff({ folder, patchUpTo: 2 })).toEqual(diff)
      expect(yield* workspace.branchDiff({ folder, patchUpTo: 1 })).toEqual({ ...diff, patch: "" })
      expect((yield* workspace.listWorktrees(folder)).map(({ reach, ahead }) => [reach, ahead])).toEqual([
        ["project", 0],
        [{ name: "fix/cart" }, 1],
      ])
    }),
  )

  it.effect(
    "name what the branch changed outside the project's subfolder",
    scenario(function* (bench) {
      const { branch, folderOf } = withRepository(bench, { subfolder: "web" })
      const tree = yield* branch("fix")
      tree.commit({ "../api/a": "a" })
      tree.write({ "../b": "b" })
      const { files, uncompared } = yield* bench.workspace.branchDiff({ folder: folderOf(tree) })
      expect([files, pathsOf({ files: uncompared })]).toEqual([[], ["../api/a", "../b"]])
    }),
  )
})

describe("a push", () => {
  it.effect(
    "goes to the branch's own name even if it tracks its base, names secrets, and is never forced",
    scenario(function* (bench) {
      const { project, outside, workspace } = bench
      const { branch, plan, take, refusal, status, addRemote, hook, folderOf } = withRepository(bench)
      const tree = yield* branch("fix")
      tree.commit({ id_rsa: "k" })
      tree.commit({ "b.pem": "k" })
      expect(yield* refusal(tree, PUSH)).toContain("has no remote")
      const origin = addRemote()
      tree.git("branch", "-u", "origin/main")
      project.git("config", "push.default", "upstream")
      hook("pre-push", "echo tests failed; exit 1")
      const planned = yield* plan(tree, PUSH)
      expect(planned).toMatchObject({ remote: "origin", exists: false, unpushed: 2, suspects: ["b.pem", "id_rsa"] })
      expect(yield* planned.run()).toMatchObject({ result: "failed", output: expect.stringContaining("tests failed") })
      project.remove(".git/hooks/pre-push")
      expect((yield* planned.run()).result).toBe("done")
      expect(origin.git("rev-parse", "main", "fix")).toBe(project.git("rev-parse", "main", "fix"))

      outside.git("clone", "-qb", "fix", origin.root, "clone")
      const clone = folderAt(outside.at("clone"))
      clone.commit({ theirs: "t" })
      clone.git("push", "-q")
      tree.commit({ ours: "o" })
      expect((yield* take(tree, PUSH)).result).toBe("rejected")
      expect(origin.git("rev-parse", "fix")).toBe(clone.git("rev-parse", "HEAD"))
      yield* workspace.fetch(folderOf(tree))
      expect((yield* status(tree)).remote).toEqual({ remote: "origin", exists: true, unpushed: 1, behind: 1 })
    }),
  )

  it.effect(
    "follows the config among several remotes, unless another is chosen",
    scenario(function* (bench) {
      const { branch, plan, take, addRemote } = withRepository(bench)
      const [company] = [addRemote("company"), addRemote("fork")]
      bench.project.git("config", "remote.pushDefault", "fork")
      const tree = yield* branch("fix")
      tree.commit({ a: "a" })
      expect(yield* plan(tree, PUSH)).toMatchObject({ remote: "fork", otherRemotes: ["company"] })
      yield* take(tree, { ...PUSH, remote: "company" })
      expect(company.git("rev-parse", "fix")).toBe(tree.git("rev-parse", "HEAD"))
      expect(tree.git("rev-parse", "--abbrev-ref", "@{upstream}")).toBe("company/fix")
    }),
  )
})

describe("a pull request", () => {
  it.effect(
    "is opened after a push, and read with its checks, through gh",
    scenario(function* (bench) {
      const { outside, workspace } = bench
      const { branch, take, addRemote, folderOf } = withRepository(bench, { base: "origin/main" })
      const origin = addRemote()
      const tree = yield* branch("fix")
      tree.commit({ a: "a" })
      const url = "https://github.com/owner/shop/pull/12"
      const read = (body: string) => {
        script(outside, "bin/gh", body)
        return workspace.readPullRequest(folderOf(tree))
      }
      expect(yield* read("echo 'To get started with GitHub CLI, please run:  gh auth login' >&2; exit 4")).toEqual({
        _tag: "SignedOut",
      })
      expect(yield* read(`echo 'no pull requests found for branch "fix"' >&2; exit 1`)).toEqual({ _tag: "None" })
      expect((yield* Effect.flip(read("echo '{}'"))).message).toContain("not understood")
      const statusCheckRollup = [
        { __typename: "CheckRun", name: "lint", status: "COMPLETED", conclusion: "SUCCESS" },
        { __typename: "CheckRun", name: "docs", status: "COMPLETED", conclusion: "SKIPPED" },
        { __typename: "CheckRun", name: "test", status: "IN_PROGRESS", conclusion: "" },
        { __typename: "CheckRun", name: "e2e", status: "COMPLETED", conclusion: "TIMED_OUT" },
        { __typename: "StatusContext", context: "ci/deploy", state: "FAILURE" },
      ]
      const view = JSON.stringify({ number: 12, url, state: "OPEN", isDraft: true, statusCheckRollup })
      expect(yield* read(`echo '${view}'`)).toEqual({
        ...{ _tag: "Found", number: 12, url, state: "draft" },
        checks: { passed: 2, pending: 1, failed: ["e2e", "ci/deploy"] },
      })

      script(outside, "bin/gh", `{ printf '%s|' "$@"; cat; } > ${outside.at("bin/called")}; echo ${url}`)
      expect(yield* take(tree, { _tag: "PullRequest" }, "--web $(id)\n\nWhy.")).toMatchObject({ result: "done", url })
      expect(folderAt(outside.at("bin")).contents().called).toBe(
        "pr|create|--base=main|--title=--web $(id)|--body-file=-|Why.",
      )
      expect(origin.git("rev-parse", "fix")).toBe(tree.git("rev-parse", "HEAD"))
    }),
  )
})

describe("a merge", () => {
  it.effect(
    "spares uncommitted and ignored files in the main checkout, or names those in its way",
    scenario(function* (bench) {
      const { project } = bench
      const { branch, take, refusal } = withRepository(bench)
      const tree = yield* branch("fix")
      tree.commit({ "README.md": "new\n", ".env": "theirs", "local/a": "a", "local/b": "b", "out/x": "x", dist: "d" })
      project.commit({ ".gitignore": ".env\nlocal/\nout\ndist/\n", mine: "1" })
      project.write({
        "README.md": "edit",
        ".env": "mine",
        "local/a": "mine",
        out: "o",
        "dist/y": "y",
        staged: "s",
        mine: "2",
      })
      project.git("add", "staged")
      const named = (yield* refusal(tree, MERGE)).match(/(?<=• `).*(?=`)/g)
      expect(named?.sort()).toEqual([".env", "README.md", "dist/", "local/a", "out", "staged"])
      project.git("checkout", "README.md")
      project.git("reset", "-q")
      for (const path of [".env", "local/a", "out", "dist"]) project.remove(path)
      expect(yield* refusal(tree, MERGE, [project.root])).toContain("A run is working")
      expect((yield* take(tree, MERGE)).result).toBe("done")
      expect(project.git("log", "-1", "--format=%s")).toBe("Merge branch 'fix'")
      expect(project.git("status", "--short")).toBe(" M mine\n?? staged")
    }),
  )

  it.effect(
    "is rolled back when it conflicts, or its hook fails or hangs",
    scenario(function* (bench) {
      const { project } = bench
      const { branch, take, hook } = withRepository(bench)
      const [clash, clean] = [yield* branch("clash"), yield* branch("clean")]
      clash.commit({ "README.md": "theirs\n", added: "a" })
      clean.commit({ added: "a" })
      project.commit({ "README.md": "ours\n", mine: "1" })
      project.write({ mine: "2" })
      const state = () => [
        project.git("status", "--short"),
        project.git("rev-parse", "HEAD"),
        project.has(".git/MERGE_HEAD"),
      ]
      const before = state()
      expect(yield* take(clash, MERGE)).toMatchObject({ result: "conflict", paths: ["README.md"], warning: undefined })
      expect(state()).toEqual(before)
      hook("pre-merge-commit", "echo no; exit 1")
      expect([(yield* take(clean, MERGE)).result, state()]).toEqual(["failed", before])
      hook("pre-merge-commit", "touch .git/hanging; sleep 60")
      const taking = yield* Effect.fork(take(clean, MERGE))
      yield* appears(project, ".git/hanging")
      yield* TestClock.adjust("10 minutes")
      expect([(yield* Fiber.join(taking)).result, state()]).toEqual(["timed-out", before])
    }),
  )

  it.effect(
    "reaches a base that is checked out nowhere, or is only on the remote, and leaves the main checkout alone",
    scenario(function* (bench) {
      const { project } = bench
      const { branch, plan, take, status, addRemote } = withRepository(bench, { base: "origin/develop" })
      const origin = addRemote()
      project.git("push", "-q", "origin", "main:develop")
      const [one, two] = [yield* branch("one"), yield* branch("two")]
      one.commit({ a: "a" })
      two.commit({ b: "b" })
      expect(yield* plan(one, MERGE)).toMatchObject({ base: "develop", checkout: undefined })
      for (const tree of [one, two]) expect((yield* take(tree, MERGE)).result).toBe("done")
      expect(project.git("ls-tree", "--name-only", "develop")).toBe("README.md\na\nb")
      expect([project.has("a"), project.git("worktree", "list").split("\n").length]).toEqual([false, 3])
      expect(yield* status(two)).toMatchObject({ base: { merged: true }, baseUnpushed: 3 })
      yield* take(two, { ...PUSH, ofBase: true })
      expect(origin.git("rev-parse", "develop")).toBe(project.git("rev-parse", "develop"))
    }),
  )
})

describe("a removal", () => {
  it.effect(
    "names all that would be lost, acts only on that, and keeps a branch that is not merged",
    scenario(function* (bench) {
      const { project, outside, closed } = bench
      const { branch, plan, refusal } = withRepository(bench)
      const library = folderAt(outside.at("library"))
      library.init()
      library.commit({ a: "a" })
      const tree = yield* branch("fix/cart")
      tree.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.root, "lib")
      tree.commit({ ".gitignore": ".env\nnode_modules/\n", local: "1" })
      tree.git("update-index", "--assume-unchanged", "local")
      tree.write({ ".env": "A=1", "node_modules/a/b": "b", notes: "n", local: "2" })
      expect(yield* refusal(project, REMOVE)).toContain("project's own checkout")
      expect(yield* refusal(tree, REMOVE, [tree.at("lib")])).toContain("A run is working")
      const planned = yield* plan(tree, REMOVE)
      expect(planned).toMatchObject({
        ...{ uncommitted: ["notes", "local"], ignored: [".env", "node_modules/"], submodules: ["lib"] },
        deletesBranch: false,
      })
      tree.write({ ".env": "A=22" })
      expect([(yield* planned.run()).result, closed]).toEqual(["changed", []])
      expect((yield* (yield* plan(tree, REMOVE)).run()).result).toBe("done")
      expect([project.has(".worktrees/fix"), closed]).toEqual([false, [tree.root]])
      expect(project.git("branch", "--list", "fix/cart")).toBe("  fix/cart")
    }),
  )

  it.effect(
    "deletes a branch that was squashed or rebased into its base, but not one with later work, nor the base or main",
    scenario(function* (bench) {
      const { project } = bench
      const { branch, plan, take } = withRepository(bench, { base: "trunk" })
      project.git("checkout", "-qb", "trunk")
      const [squashed, rebased, continued] = [
        yield* branch("squashed"),
        yield* branch("rebased"),
        yield* branch("continued"),
      ]
      for (const [index, tree] of [squashed, rebased, continued].entries())
        for (const name of ["a", "b"]) tree.commit({ [name + index]: name + index })
      for (const name of ["squashed", "continued"]) {
        project.git("merge", "-q", "--squash", name)
        project.commit()
      }
      project.git("cherry-pick", "rebased~1", "rebased")
      continued.commit({ more: "m" })
      for (const tree of [squashed, rebased, continued])
        expect(yield* take(tree, REMOVE)).toEqual({ result: "done", output: "" })
      expect(project.git("branch", "--format=%(refname:short)")).toBe("continued\nmain\ntrunk")

      project.git("checkout", "-qb", "other")
      const base = yield* branch("trunk")
      for (const tree of [base, yield* branch("main")]) expect((yield* plan(tree, REMOVE)).deletesBranch).toBe(false)
      base.git("checkout", "-q", "--detach")
      base.commit({ adrift: "a" })
      expect((yield* plan(base, REMOVE)).stranded).toEqual({ count: 1, subjects: ["work"] })
    }),
  )
})
