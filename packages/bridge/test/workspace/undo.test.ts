import { chmodSync, lstatSync, mkdirSync, statSync } from "node:fs"
import { dirname } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect, FastCheck as fc } from "effect"
import type { Turn } from "../../src/workspace/snapshots/diff.ts"
import { foldersAbove } from "../../src/workspace/snapshots/store.ts"
import { LARGEST_FILE } from "../../src/workspace/snapshots/take.ts"
import type { Workspace } from "../../src/workspace/workspace.ts"
import { type Folder, folderAt, inProject, pathsOf, scenario, turnIn } from "./project.ts"

const undoAll = (workspace: Workspace, turn: Turn) =>
  Effect.gen(function* () {
    const plan = yield* workspace.planUndo(turn)
    expect(yield* workspace.undo({ ...turn, paths: pathsOf(plan) })).toEqual({ files: plan.files, skipped: [] })
    return plan
  })

it.effect(
  "skips what was edited afterwards, even after the plan was shown",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ a: "0", b: "0", c: "0", d: "0" })
    const turn = yield* turnIn(workspace, project, () => {
      project.write({ a: "1", b: "1", c: "1", made: "1" })
      project.remove("d")
    })
    project.write({ a: "u", later: "u" })
    const plan = yield* workspace.planUndo(turn)
    expect(plan.skipped).toEqual([{ path: "a", reason: "changed-since" }])
    project.write({ a: "1", b: "u", d: "u", made: "u" })
    const done = yield* workspace.undo({ ...turn, paths: pathsOf(plan) })
    expect(done.files).toEqual([{ path: "c", action: "revert" }])
    expect(project.contents()).toEqual({ a: "1", b: "u", c: "0", d: "u", made: "u", later: "u" })
    project.write({ c: "u" })
    expect((yield* workspace.redo({ ...turn, paths: ["c"] })).skipped).toEqual([{ path: "c", reason: "changed-since" }])
  }),
)

it.effect(
  "leaves staged work and the agent's commit, and restores bytes and modes exactly",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ ".gitattributes": "* text eol=lf ident\n", staged: "0\n" })
    project.write({ staged: "1\n" })
    project.git("add", "staged")
    project.write({ staged: "2\n", mixed: "a\r\nb\n$Id: x $\r\n" })
    chmodSync(project.at("mixed"), 0o600)
    const original = project.contents()
    const turn = yield* turnIn(workspace, project, () => {
      project.write({ staged: "3\n", mixed: "a\nb\n", made: "1" })
      project.git("add", "made")
      project.git("commit", "-qm", "by the agent", "made")
    })
    yield* undoAll(workspace, turn)
    expect(project.contents()).toEqual(original)
    expect(statSync(project.at("mixed")).mode & 0o777).toBe(0o600)
    expect([project.git("show", ":staged"), project.git("log", "-1", "--format=%s")]).toEqual(["1", "by the agent"])
  }),
)

it.effect(
  "brings a private file back as private, on undo and on redo",
  scenario(function* ({ workspace, project }) {
    const modeOf = (path: string) => statSync(project.at(path)).mode & 0o777
    project.init()
    project.commit({ token: "a", script: "b", plain: "c" })
    const usual = modeOf("plain")
    chmodSync(project.at("token"), 0o600)
    chmodSync(project.at("script"), 0o700)
    const turn = yield* turnIn(workspace, project, () => {
      project.move("token", "moved")
      for (const path of ["script", "plain"]) project.remove(path)
    })
    const plan = yield* undoAll(workspace, turn)
    expect(["token", "script", "plain"].map(modeOf)).toEqual([0o600, 0o700, usual])
    yield* workspace.redo({ ...turn, paths: pathsOf(plan) })
    expect(modeOf("moved")).toBe(0o600)
  }),
)

it.effect(
  "never removes or overwrites a file that one snapshot could not see",
  scenario(function* ({ workspace, project }) {
    const huge = new Uint8Array(LARGEST_FILE + 1)
    project.init()
    project.commit({ ".gitignore": "secret\nbuild/\n*.log\n", grows: "small", shrinks: huge })
    project.write({
      secret: "mine",
      "build/x": "mine",
      "logs/a.log": "mine",
      "new/deep/b.log": "mine",
      "new/c": "",
      notes: "mine",
    })
    const turn = yield* turnIn(workspace, project, () =>
      project.write({ ".gitignore": "notes\n", grows: huge, shrinks: "small", "logs/made": "1" }),
    )
    const plan = yield* undoAll(workspace, turn)
    const unseen = ["build/x", "grows", "logs/a.log", "new/deep/b.log", "notes", "secret", "shrinks"]
    expect(pathsOf(plan)).toEqual([".gitignore", "logs/made"])
    expect(plan.skipped).toEqual(unseen.map((path) => ({ path, reason: "unrecorded" })))
    expect(pathsOf(yield* workspace.undo({ ...turn, paths: unseen }))).toEqual([])
    expect(unseen.every(project.has)).toBe(true)
    expect((yield* workspace.diff({ ...turn, denyGlobs: [] })).withheld).toEqual(unseen)
  }),
)

it.effect(
  "restores a tracked file that is also ignored",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ "build/kept": "0" })
    project.commit({ ".gitignore": "build/\n", "build/other": "0" })
    yield* undoAll(
      workspace,
      yield* turnIn(workspace, project, () => project.write({ "build/kept": "1", "build/other": "1" })),
    )
    expect(project.contents("build")).toEqual({ "build/kept": "0", "build/other": "1" })
  }),
)

it.effect(
  "keeps a file that the turn moved in from outside",
  scenario(function* ({ workspace, project, outside }) {
    project.init()
    outside.write({ photo: "the only copy" })
    const turn = yield* turnIn(workspace, project, () => outside.move("photo", "project/photo"))
    const knowsBirth = statSync(project.at("photo")).birthtimeMs > 0
    expect((yield* undoAll(workspace, turn)).skipped).toEqual(
      knowsBirth ? [{ path: "photo", reason: "only-copy" }] : [],
    )
  }),
)

it.effect(
  "stays out of submodules and nested repositories",
  scenario(function* ({ workspace, project }) {
    project.init()
    const [module, nested] = [folderAt(project.at("module")), folderAt(project.at("nested"))]
    module.init()
    module.commit({ a: "0" })
    project.commit({ top: "0" })
    nested.init()
    nested.write({ a: "0" })
    const turn = yield* turnIn(workspace, project, () => {
      module.commit({ a: "1" })
      nested.remove(".git")
      project.write({ top: "1" })
      folderAt(project.at("cloned")).init()
    })
    expect((yield* undoAll(workspace, turn)).skipped).toEqual([{ path: "nested/a", reason: "unrecorded" }])
    expect(project.contents()).toEqual({ "module/a": "1", "nested/a": "0", top: "0" })
    expect(pathsOf(yield* workspace.uncommitted({ root: project.root, denyGlobs: [] }))).toEqual(["module", "nested/a"])
  }),
)

it.effect(
  "does not clear a directory in use, or write through a link",
  scenario(function* ({ workspace, project, outside }) {
    project.init()
    project.commit({ thing: "file", "folder/a": "0" })
    const turn = yield* turnIn(workspace, project, () => {
      for (const path of ["thing", "folder"]) project.remove(path)
      project.write({ "thing/made": "1" })
    })
    project.write({ "thing/mine": "u" })
    project.link("folder", outside.root)
    expect((yield* undoAll(workspace, turn)).skipped).toEqual([
      { path: "folder/a", reason: "blocked" },
      { path: "thing", reason: "blocked" },
    ])
    expect([project.has("thing/mine"), outside.has("a")]).toEqual([true, false])
  }),
)

it.effect(
  "keeps a renamed file whose old name has since been taken",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.write({ draft: "a day's work" })
    const turn = yield* turnIn(workspace, project, () => project.move("draft", "final"))
    project.write({ draft: "another" })
    expect((yield* undoAll(workspace, turn)).skipped).toEqual([
      { path: "draft", reason: "changed-since" },
      { path: "final", reason: "only-copy" },
    ])
    yield* workspace.undo({ ...turn, paths: ["draft", "final"] })
    expect(project.contents()).toEqual({ draft: "another", final: "a day's work" })
  }),
)

const path = fc
  .array(fc.constantFrom("a", "b", "é *", ":x\n"), { minLength: 1, maxLength: 3 })
  .map((names) => names.join("/"))
const edit = fc.record({
  kind: fc.constantFrom("write", "write", "delete", "chmod", "link", "rename"),
  path,
  pick: fc.nat(),
  bytes: fc.oneof(fc.uint8Array({ maxLength: 20 }), fc.constantFrom("", "a\r\nb\n", "text\n")),
})
type Edit = typeof edit extends fc.Arbitrary<infer Value> ? Value : never

const perform = (project: Folder, { kind, path, pick, bytes }: Edit) => {
  const existing = Object.keys(project.contents())
  const victim = existing[pick % existing.length]
  const makeRoom = (path: string) => {
    for (const folder of foldersAbove(path))
      if (!lstatSync(project.at(folder), { throwIfNoEntry: false })?.isDirectory()) project.remove(folder)
    project.remove(path)
    mkdirSync(dirname(project.at(path)), { recursive: true })
  }
  if (kind === "write" || kind === "link") {
    const place = pick % 2 ? (victim ?? path) : path
    makeRoom(place)
    return kind === "write" ? project.write({ [place]: bytes }) : project.link(place, pick % 3 ? "a" : "nowhere")
  }
  if (victim === undefined) return
  if (kind === "delete") return project.remove(victim)
  const stats = lstatSync(project.at(victim))
  if (kind === "chmod") return stats.isFile() && chmodSync(project.at(victim), stats.mode ^ 0o111)
  project.move(victim, ".git/moving")
  makeRoom(path)
  project.move(".git/moving", path)
}

const edits = fc.array(edit, { minLength: 2, maxLength: 8 })

it.effect.prop(
  "undo restores exactly the turn's changes, and redo brings them back",
  { committed: edits, uncommitted: edits, byAgent: edits },
  ({ committed, uncommitted, byAgent }) =>
    inProject(({ workspace, project }) =>
      Effect.gen(function* () {
        const performAll = (all: ReadonlyArray<Edit>) => all.map((one) => perform(project, one))
        project.init()
        performAll(committed)
        project.commit()
        performAll(uncommitted)
        const before = project.contents()
        const turn = yield* turnIn(workspace, project, () => performAll(byAgent))
        const after = project.contents()
        project.write({ mine: "later" })
        const plan = yield* undoAll(workspace, turn)
        expect(project.contents()).toEqual({ ...before, mine: "later" })
        yield* workspace.redo({ ...turn, paths: pathsOf(plan) })
        expect(project.contents()).toEqual({ ...after, mine: "later" })
      }),
    ),
  { fastCheck: { seed: 8, numRuns: 25 }, timeout: 120_000 },
)
