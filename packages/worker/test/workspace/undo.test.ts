import { chmodSync, mkdirSync, statSync } from "node:fs"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { LARGEST_FILE } from "../../src/workspace/snapshots/listing.ts"
import { folderAt, pathsOf, scenario, turnIn, uncommittedIn, undoAll } from "./project.ts"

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
  "never removes or overwrites a file that one snapshot could not hold, or that only came into view",
  scenario(function* ({ workspace, project }) {
    const huge = new Uint8Array(LARGEST_FILE + 1)
    project.init()
    project.commit({ ".gitignore": "secret\nbuild/\n*.log\n", grows: "small", shrinks: huge })
    project.write({ secret: "mine", "build/x": "mine", "logs/a.log": "mine", notes: "mine" })
    const turn = yield* turnIn(workspace, project, () =>
      project.write({ ".gitignore": "notes\n", grows: huge, shrinks: "small", "logs/made": "1" }),
    )
    const plan = yield* undoAll(workspace, turn)
    const unseen = ["build/x", "grows", "shrinks"]
    expect(pathsOf(plan)).toEqual([".gitignore", "logs/made"])
    expect(plan.skipped).toEqual(unseen.map((path) => ({ path, reason: "unrecorded" })))
    expect(pathsOf(yield* workspace.undo({ ...turn, paths: unseen }))).toEqual([])
    expect([...unseen, "secret", "logs/a.log", "notes"].every(project.has)).toBe(true)
    expect((yield* workspace.diff({ ...turn, denyGlobs: [] })).patch).not.toContain("mine")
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
    expect(project.contents("build")).toEqual({ "build/kept": "0", "build/other": "0" })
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
    expect((yield* undoAll(workspace, turn)).skipped).toEqual(
      ["module/a", "nested/a"].map((path) => ({ path, reason: "unrecorded" })),
    )
    expect(project.contents()).toEqual({ "module/a": "1", "nested/a": "0", top: "0" })
    expect(pathsOf(yield* uncommittedIn(workspace, project))).toEqual(["cloned/", "module", "nested/a"])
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
  "leaves an empty folder that has since taken a deleted file's place",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ thing: "file" })
    const turn = yield* turnIn(workspace, project, () => project.remove("thing"))
    mkdirSync(project.at("thing"))
    expect((yield* undoAll(workspace, turn)).skipped).toEqual([{ path: "thing", reason: "blocked" }])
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

it.effect(
  "puts back a file that was moved out of an ignored folder and edited",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ ".gitignore": "local/\n" })
    project.write({ "local/notes.md": "my only notes" })
    const original = project.contents()
    const turn = yield* turnIn(workspace, project, () => {
      project.remove("local")
      project.write({ "notes.md": "My only notes" })
    })
    yield* undoAll(workspace, turn)
    expect(project.contents()).toEqual(original)
  }),
)

it.effect(
  "keeps a new file that may have been rewritten from one that no snapshot holds",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ ".gitignore": "build/\n" })
    folderAt(project.at("nested")).init()
    project.write({ "build/notes.md": "my only notes", "nested/draft.txt": "my only draft" })
    const turn = yield* turnIn(workspace, project, () => {
      for (const path of ["build/notes.md", "nested/draft.txt"]) project.remove(path)
      project.write({ "notes.rst": "My only notes", "final.txt": "My only draft", "other.ts": "1" })
    })
    expect(yield* undoAll(workspace, turn)).toMatchObject({
      files: [{ path: "other.ts" }],
      skipped: [
        { path: "final.txt", reason: "only-copy" },
        { path: "nested/draft.txt", reason: "unrecorded" },
        { path: "notes.rst", reason: "only-copy" },
      ],
      uncompared: [{ path: "build/", changed: true }],
    })
  }),
)

it.effect(
  "keeps the folders that were there before, brings back those that went, and removes those that came",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ "emptied/tracked": "0", "src/only": "0" })
    project.remove("emptied/tracked")
    const folders = ["uploads", "deep/er/still", "went"]
    for (const folder of folders) mkdirSync(project.at(folder), { recursive: true, mode: 0o700 })
    chmodSync(project.at("src"), 0o700)
    const turn = yield* turnIn(workspace, project, () => {
      project.write({ "uploads/a": "1", "deep/er/still/b": "2", "emptied/c": "3", "came/full/d": "4" })
      mkdirSync(project.at("came/empty"))
      project.move("src/only", "src/renamed")
      project.remove("went")
    })
    yield* undoAll(workspace, turn)
    for (const folder of [...folders, "src"]) expect(statSync(project.at(folder)).mode & 0o777).toBe(0o700)
    expect([project.has("emptied"), project.has("came")]).toEqual([true, false])
  }),
)

it.effect(
  "says that a switch of branch, a commit and staged changes stay",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ a: "0" })
    const was = { branch: "main", commit: project.git("rev-parse", "HEAD") }
    const turn = yield* turnIn(workspace, project, () => {
      project.git("switch", "-qc", "release")
      project.commit({ a: "1" })
      project.write({ b: "1" })
      project.git("add", "b")
    })
    const is = { branch: "release", commit: project.git("rev-parse", "HEAD") }
    expect(yield* undoAll(workspace, turn)).toMatchObject({ head: { was, is }, staged: ["b"] })
    project.commit()
    const next = yield* turnIn(workspace, project, () => project.write({ a: "2" }))
    expect((yield* workspace.planUndo(next)).head).toBeUndefined()
  }),
)

it.effect(
  "leaves a database that is open, and puts back one that is closed",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ ".gitignore": "*.db*\n" })
    project.write({ "open.db": "0", "open.db-wal": "0", "closed.db": "0" })
    const turn = yield* turnIn(workspace, project, () => project.write({ "open.db": "11", "closed.db": "11" }))
    expect((yield* undoAll(workspace, turn)).skipped).toEqual([{ path: "open.db", reason: "in-use" }])
    expect(project.contents()).toMatchObject({ "open.db": "11", "closed.db": "0" })
  }),
)

it.effect(
  "removes nothing when the snapshot could not bring it back",
  scenario(function* ({ workspace, project, outside }) {
    project.init()
    const turn = yield* turnIn(workspace, project, () => project.write({ made: "the only copy" }))
    const hash = project.git("hash-object", "made")
    const object = Object.keys(outside.contents("cache")).find((path) => path.endsWith(hash.slice(2)))
    outside.remove(object ?? "nothing")
    expect((yield* Effect.flip(workspace.undo({ ...turn, paths: ["made"] }))).message).toContain("damaged")
    expect(project.has("made")).toBe(true)
  }),
)
