import { chmodSync, readdirSync } from "node:fs"
import { expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { LARGEST_FILE } from "../../src/workspace/snapshots/listing.ts"
import { folderAt, pathsOf, scenario, turnIn, uncommittedIn } from "./project.ts"

it.effect(
  "lists a turn's changes by file, and keeps denied files out of the patch",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ edit: "a\nb\n", gone: "x\n", old: "one\ntwo\n" })
    const turn = yield* turnIn(workspace, project, () => {
      project.write({ edit: "a\nc\nd\n", "né\tw": "hi\n", image: "\0\x01", ".env": "SECRET\n" })
      project.remove("gone")
      project.move("old", "renamed")
    })
    const diff = yield* workspace.diff({ ...turn, denyGlobs: [".env"] })
    expect(diff.files).toEqual([
      { path: ".env", change: "added", lines: { added: 1, removed: 0 } },
      { path: "edit", change: "modified", lines: { added: 2, removed: 1 } },
      { path: "gone", change: "deleted", lines: { added: 0, removed: 1 } },
      { path: "image", change: "added" },
      { path: "né\tw", change: "added", lines: { added: 1, removed: 0 } },
      { path: "renamed", change: "renamed", renamedFrom: "old", lines: { added: 0, removed: 0 } },
    ])
    expect(diff.patch).toContain("-b\n+c\n+d\n")
    expect(diff.patch).not.toContain("SECRET")
    expect(diff.withheld).toEqual([".env"])
    expect(yield* uncommittedIn(workspace, project, [".env"])).toEqual(diff)
    const quiet = yield* turnIn(workspace, project, () => {})
    expect(yield* workspace.diff({ ...quiet, denyGlobs: [] })).toMatchObject({ files: [], patch: "" })
  }),
)

it.effect(
  "writes nothing in the user's repository, and runs nothing planted there",
  scenario(function* ({ workspace, project, outside }) {
    project.init()
    project.commit({ a: "1\n", ".gitattributes": "* filter=x diff=x\n" })
    outside.write({ planted: `#!/bin/sh\ntouch ${outside.at("ran")}\n` })
    chmodSync(outside.at("planted"), 0o755)
    for (const key of [
      "core.fsmonitor",
      "diff.external",
      "diff.x.textconv",
      "diff.x.command",
      "filter.x.clean",
      "filter.x.smudge",
      "filter.x.process",
    ])
      project.git("config", key, outside.at("planted"))
    project.git("config", "filter.x.required", "true")
    const repository = project.contents(".git")
    const turn = yield* turnIn(workspace, project, () => project.write({ a: "2\n", b: "new\n", empty: "" }))
    expect(pathsOf(yield* workspace.diff({ ...turn, denyGlobs: [] }))).toEqual(["a", "b", "empty"])
    expect(yield* uncommittedIn(workspace, project)).toMatchObject({ withheld: ["b", "empty"] })
    yield* workspace.undo({ ...turn, paths: ["a", "b"] })
    expect(outside.has("ran")).toBe(false)
    expect(project.contents(".git")).toEqual(repository)
  }),
)

it.effect(
  "works with no commits, in a sub-directory and in a worktree",
  scenario(function* ({ workspace, project, outside }) {
    project.init()
    const check = Effect.fnUntraced(function* (root: string) {
      const folder = folderAt(root)
      const turn = yield* turnIn(workspace, folder, () => {
        folder.write({ "src/new": "1\n" })
        project.write({ elsewhere: root })
      })
      expect(pathsOf({ files: yield* workspace.changes(turn) })).toEqual(["src/new"])
      const all = yield* uncommittedIn(workspace, folder)
      expect(pathsOf(all)).toEqual(["src/new"])
      expect(all.patch).toContain("+++ b/src/new")
      yield* workspace.undo({ ...turn, paths: ["src/new"] })
      expect(folder.has("src")).toBe(false)
    })
    yield* check(project.at("sub"))
    project.commit()
    project.git("worktree", "add", "-q", outside.at("tree"))
    yield* check(outside.at("tree"))
  }),
)

it.effect(
  "says so outside a repository, and stores nothing",
  scenario(function* ({ workspace, project, outside }) {
    expect((yield* Effect.flip(workspace.snapshot(project.root))).reason).toBe("not-a-repository")
    expect((yield* Effect.flip(uncommittedIn(workspace, project))).reason).toBe("not-a-repository")
    expect((yield* Effect.flip(uncommittedIn(workspace, { root: project.at("no") }))).reason).toBe("missing")
    expect(outside.has("cache")).toBe(false)
  }),
)

it.effect(
  "leaves its own store out when that lies in the project",
  scenario(function* ({ workspace, outside }) {
    outside.init()
    const turn = yield* turnIn(workspace, outside, () => outside.write({ a: "1" }))
    expect(pathsOf({ files: yield* workspace.changes(turn) })).toEqual(["a"])
  }),
)

it.effect(
  "cuts a very long patch at a line",
  scenario(function* ({ workspace, project }) {
    project.init()
    const turn = yield* turnIn(workspace, project, () =>
      project.write({ long: `${"x".repeat(999)}\n`.repeat(LARGEST_FILE / 1500) }),
    )
    const { patch, truncated } = yield* workspace.diff({ ...turn, denyGlobs: [] })
    expect([truncated, patch.endsWith("x\n"), patch.length <= 5 * 2 ** 20]).toEqual([true, true, true])
  }),
)

it.effect(
  "is unharmed by a caller that gives up, or by losing its store",
  scenario(function* ({ workspace, project, outside }) {
    project.init()
    project.write(Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`f${n}`, `${n}\n`])))
    const first = yield* Effect.fork(workspace.snapshot(project.root))
    while (!outside.has("cache")) yield* Effect.promise(() => new Promise(setImmediate))
    yield* Fiber.interrupt(first)
    const turn = yield* turnIn(workspace, project, () => project.remove("f7"))
    yield* workspace.undo({ ...turn, paths: ["f7"] })
    expect(project.contents().f7).toBe("7\n")
    outside.remove("cache")
    expect((yield* workspace.snapshot(project.root)).tree).toBe(turn.before.tree)
  }),
)

it.effect(
  "outlives the user's git gc, and is pruned after a week",
  scenario(function* ({ workspace, project, outside }) {
    project.init()
    const old = yield* turnIn(workspace, project, () => project.write({ a: "1" }))
    yield* TestClock.adjust("6 days")
    const recent = yield* turnIn(workspace, project, () => project.write({ a: "2" }))
    project.git("gc", "-q", "--prune=now")
    yield* TestClock.adjust("2 days")
    yield* workspace.pruneSnapshots
    const [store] = readdirSync(outside.at("cache/untether/snapshots"))
    expect(readdirSync(outside.at(`cache/untether/snapshots/${store}/objects/pack`))).not.toEqual([])
    expect((yield* Effect.flip(workspace.planUndo(old))).reason).toBe("expired")
    yield* workspace.undo({ ...recent, paths: ["a"] })
    expect(project.contents()).toEqual({ a: "1" })
    yield* TestClock.adjust("8 days")
    yield* workspace.pruneSnapshots
    expect(readdirSync(outside.at("cache/untether/snapshots"))).toEqual([])
  }),
)

it.effect(
  "passes over the placeholders of a sandboxed command that is running, ignored or not",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ ".gitignore": ".claude\n" })
    const during = yield* turnIn(workspace, project, () => {
      project.write({ ".claude": "", ".mcp.json": "", "opencode.json": "{}", empty: "" })
      for (const name of [".claude", ".mcp.json", "opencode.json", "empty"]) chmodSync(project.at(name), 0o444)
    })
    expect(pathsOf(yield* workspace.diff({ ...during, denyGlobs: [] }))).toEqual(["empty", "opencode.json"])
    expect(pathsOf(yield* uncommittedIn(workspace, project))).toEqual(["empty", "opencode.json"])
    const after = yield* turnIn(workspace, project, () => [".claude", ".mcp.json"].map(project.remove))
    expect(pathsOf(yield* workspace.planUndo(after))).toEqual([])
  }),
)

it.effect(
  "follows the user's index from one snapshot to the next",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ ".gitignore": "dist\n", "?odd": "1\n", a: "1\n" })
    project.write({ "dist/app.js": "1\n", "?loose": "1\n" })
    const patchOf = Effect.fnUntraced(function* (edit: () => unknown) {
      return (yield* workspace.diff({ ...(yield* turnIn(workspace, project, edit)), denyGlobs: [] })).patch
    })
    expect(yield* patchOf(() => project.write({ "dist/app.js": "2\n" }))).not.toContain("+2")
    project.git("add", "-f", "dist/app.js")
    expect(yield* patchOf(() => project.write({ "dist/app.js": "3\n" }))).toContain("-2\n+3\n")
    expect(yield* patchOf(() => project.git("mv", "a", "b"))).toContain("rename from a\nrename to b\n")
    const edited = yield* patchOf(() => project.write({ b: "4\n", "?odd": "5\n", "?loose": "6\n" }))
    expect(edited.match(/^\+\d$/gm)).toEqual(["+6", "+5", "+4"])
    project.git("rm", "-qf", "--cached", "dist/app.js")
    expect(yield* patchOf(() => project.write({ "dist/app.js": "7\n" }))).not.toContain("+7")
  }),
)
