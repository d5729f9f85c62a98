import * as fs from "node:fs"
import { describe, expect, it } from "@effect/vitest"
import { printable } from "@untether/machine"
import { Effect } from "effect"
import { IGNORED_CAP } from "../../src/workspace/snapshots/ignored.ts"
import { LARGEST_FILE } from "../../src/workspace/snapshots/listing.ts"
import { MOST_WATCHED } from "../../src/workspace/snapshots/survey.ts"
import {
  type Bench,
  type Folder,
  folderAt,
  manyFiles,
  pathsOf,
  scenario,
  turnIn,
  uncommittedIn,
  undoAll,
} from "./project.ts"

const diffAround = ({ workspace, project }: Bench, edit: () => unknown, denyGlobs: Array<string> = []) =>
  Effect.flatMap(turnIn(workspace, project, edit), (turn) =>
    Effect.map(workspace.diff({ ...turn, denyGlobs }), (diff) => ({ ...diff, turn })),
  )

describe("ignored files", () => {
  it.effect(
    "are listed and undone, but never shown, even once they are renamed or no longer ignored",
    scenario(function* (bench) {
      const { workspace, project } = bench
      project.init()
      project.commit({ ".gitignore": "*.local\n" })
      project.write({ "a.local": "hush 1\n", "b.local": "hush 2\n", "c.local": "hush 3\n" })
      const original = project.contents()
      const diff = yield* diffAround(bench, () => {
        project.move("b.local", "b.txt")
        project.write({ ".gitignore": "a.local\n", "a.local": "hush 4\n", "c.local": "hush 5\n" })
      })
      expect(diff.withheld).toEqual(["a.local", "b.txt", "c.local"])
      expect([diff.patch.includes("+a.local"), diff.patch.includes("hush")]).toEqual([true, false])
      yield* undoAll(workspace, diff.turn)
      expect(project.contents()).toEqual(original)
    }),
  )

  it.effect(
    "are stored rarest first, and named when they change past the cap",
    scenario(function* (bench) {
      const { workspace, project } = bench
      project.init()
      project.commit({ ".gitignore": "*.o\nzz/\n" })
      project.write({ ...manyFiles(IGNORED_CAP.files + 10, (n) => `${10_000 + n}.o`), "zz/notes.md": "mine" })
      const last = `${10_000 + IGNORED_CAP.files + 9}.o`
      const diff = yield* diffAround(bench, () => {
        // This brings another file within the cap, which is no change to that file.
        project.remove("zz")
        project.write({ [last]: "changed" })
      })
      expect(diff.files).toMatchObject([
        { path: last, change: "unrecorded" },
        { path: "zz/notes.md", change: "deleted" },
      ])
      expect(yield* undoAll(workspace, diff.turn)).toMatchObject({
        files: [{ path: "zz/notes.md", action: "recreate" }],
        skipped: [{ path: last, reason: "unrecorded" }],
      })
    }),
  )

  it.effect(
    "are left out in dependency and build folders, and in a folder too large to look through, which are named",
    scenario(function* (bench) {
      const { project, outside } = bench
      project.init()
      project.commit({ ".gitignore": "node_modules/\ndist/\ntarget/\nmy-env/\nphotos/\n" })
      project.write({ "dist/a/b.js": "0", "target/x": "0", "my-env/pyvenv.cfg": "", "photos/0": "" })
      project.write(manyFiles(300, (n) => `node_modules/${n}/index.js`))
      for (let n = 1; n <= MOST_WATCHED; n++) fs.linkSync(project.at("photos/0"), project.at(`photos/${n}`))
      const diff = yield* diffAround(bench, () => {
        project.write({ "dist/a/b.js": "11", "node_modules/7/index.js": "edited" })
        project.remove("target")
      })
      expect(diff.files).toEqual([{ path: "target/", change: "unrecorded" }])
      expect(diff.uncompared).toEqual([
        { path: "dist/", changed: true },
        { path: "node_modules/", changed: false },
        { path: "photos/", changed: false },
      ])
      const index = Object.entries(outside.contents("cache")).find(([path]) => path.endsWith("/index"))
      expect(index?.[1]).not.toMatch(/dist|target|my-env|node_modules/)
    }),
    60_000,
  )
})

describe("no false all-clear", () => {
  it.effect(
    "for a file that is too large to store",
    scenario(function* (bench) {
      const { workspace, project } = bench
      const huge = new Uint8Array(LARGEST_FILE + 1)
      project.init()
      project.commit({ edited: huge, gone: huge, same: huge })
      const diff = yield* diffAround(bench, () => {
        project.remove("gone")
        project.write({ edited: huge.fill(1, 0, 1), made: new Uint8Array(LARGEST_FILE + 1).fill(2) })
      })
      expect(diff.files).toEqual(["edited", "gone", "made"].map((path) => ({ path, change: "unrecorded" })))
      expect(pathsOf(yield* uncommittedIn(workspace, project))).toEqual(["edited", "gone", "made"])
    }),
  )

  it.effect.runIf(process.platform === "linux")(
    "for a name that is not UTF-8, to which deny rules apply as to any other",
    scenario(function* (bench) {
      const { workspace, project } = bench
      const latin1 = (name: string) => Buffer.from(project.at(name), "latin1")
      project.init()
      fs.writeFileSync(latin1("caf\xe9.txt"), "shown\n")
      project.commit()
      const edit = () => {
        fs.rmSync(latin1("caf\xe9.txt"))
        fs.writeFileSync(latin1("cl\xe9.pem"), "hush\n")
      }
      const diff = yield* diffAround(bench, edit, ["*.pem"])
      for (const { patch, files } of [diff, yield* uncommittedIn(workspace, project, ["*.pem"])]) {
        expect(pathsOf({ files }).map(printable)).toEqual(["caf\\xe9.txt", "cl\\xe9.pem"])
        expect([patch.includes("-shown"), patch.includes("hush")]).toEqual([true, false])
      }
      yield* undoAll(workspace, diff.turn)
      expect(project.git("status", "--short")).toBe("")
    }),
  )

  it.effect.runIf(process.getuid?.() !== 0)(
    "for a folder that may not be read",
    scenario(function* (bench) {
      const { project } = bench
      project.init()
      project.commit({ "locked/a": "0" })
      project.write({ "untracked/a": "0" })
      const setMode = (mode: number) => ["locked", "untracked"].map((name) => fs.chmodSync(project.at(name), mode))
      setMode(0)
      const diff = yield* diffAround(bench, () => {})
      setMode(0o700)
      expect(pathsOf({ files: diff.uncompared })).toEqual(["locked/", "untracked/"])
    }),
  )

  it.effect(
    "for a project that a repository above it ignores",
    scenario(function* (bench) {
      const { workspace, project, outside } = bench
      outside.init()
      outside.write({ ".gitignore": "*\n" })
      project.write({ "src/a": "mine" })
      const diff = yield* diffAround(bench, () => project.remove("src"))
      expect(diff.files).toMatchObject([{ path: "src/a", change: "deleted" }])
      expect((yield* uncommittedIn(workspace, project)).uncompared).toEqual([{ path: "./", changed: false }])
      yield* undoAll(workspace, diff.turn)
      expect(project.contents()).toEqual({ "src/a": "mine" })
    }),
  )

  it.effect(
    "for a submodule, a nested repository, or a change that is only staged",
    scenario(function* (bench) {
      const { workspace, project } = bench
      project.init()
      for (const name of ["clean", "edited"]) {
        folderAt(project.at(name)).init()
        folderAt(project.at(name)).commit({ a: "0" })
      }
      project.commit({ top: "0" })
      folderAt(project.at("nested")).init()
      project.write({ top: "1" })
      project.git("add", "top")
      project.write({ top: "0" })
      const diff = yield* diffAround(bench, () => project.write({ "edited/a": "11", "nested/b": "1" }))
      expect(diff.files).toEqual(["edited/a", "nested/b"].map((path) => ({ path, change: "unrecorded" })))
      expect((yield* uncommittedIn(workspace, project)).files).toEqual([
        { path: "edited/", change: "repository" },
        { path: "nested/", change: "repository" },
        { path: "top", change: "staged" },
      ])
    }),
  )
})

describe("a file that a filter encrypts", () => {
  const withVault = (project: Folder) => {
    project.init()
    project.git("config", "filter.crypt.clean", "base64")
    project.commit({ ".gitattributes": "vault* filter=crypt\n", vault: "password: hunter2\n" })
  }

  it.effect(
    "is not called changed when it was merely touched",
    scenario(function* ({ workspace, project }) {
      withVault(project)
      fs.utimesSync(project.at("vault"), 1, 1)
      expect(yield* uncommittedIn(workspace, project)).toMatchObject({ files: [], uncompared: [{ path: "vault" }] })
      project.git("status")
      expect(yield* uncommittedIn(workspace, project)).toMatchObject({ files: [], uncompared: [] })
    }),
  )

  it.effect(
    "is never shown, even when the turn removed its filter",
    scenario(function* (bench) {
      const { workspace, project } = bench
      withVault(project)
      const edited = yield* diffAround(bench, () =>
        project.write({ vault: "password: hunter3\n", vault2: "hunter4\n" }),
      )
      expect(edited).toMatchObject({ withheld: ["vault", "vault2"], patch: "" })
      expect((yield* uncommittedIn(workspace, project)).patch).toBe("")
      const removed = yield* diffAround(bench, () => {
        project.git("rm", "-qf", ".gitattributes", "vault")
        project.git("commit", "-qm", "no vault")
      })
      expect(removed.withheld).toEqual(["vault"])
      expect(removed.patch).not.toContain("hunter")
    }),
  )
})

describe("private state", () => {
  it.effect(
    "is never stored, shown or undone, wherever its links lead",
    scenario(function* ({ workspace, project, outside, configure, env }) {
      const state = ["state/bridge.db", "dotfiles/bridge.toml", ".claude/log", ".claude.json", ".claude.json.backup"]
      const fill = (text: string) => project.write(Object.fromEntries(state.map((path) => [path, text])))
      project.init()
      fill("hush 1")
      project.commit()
      outside.link("bridge.toml", project.at("dotfiles/bridge.toml"))
      configure({ privatePaths: [project.root, project.at("state"), outside.at("bridge.toml")] })
      env.HOME = project.root
      const edit = () => {
        fill("hush 22")
        project.write({ ".claude/new": "hush", note: "1" })
      }
      const turn = yield* turnIn(workspace, project, edit)
      const diff = yield* workspace.diff({ ...turn, denyGlobs: [] })
      expect(pathsOf(diff)).toEqual(["note"])
      expect(diff.holdsPrivateState).toBe(true)
      expect((yield* workspace.uncommitted({ root: project.root, denyGlobs: [] })).patch).not.toContain("hush")
      const hash = project.git("hash-object", ".claude/log")
      expect(Object.keys(outside.contents("cache")).join()).not.toContain(hash.slice(2))
      yield* workspace.undo({ ...turn, paths: [...state, "note"] })
      expect([project.has("note"), project.contents()["state/bridge.db"]]).toEqual([false, "hush 22"])
      expect((yield* Effect.flip(workspace.snapshot(project.at(".claude")))).reason).toBe("refused")
    }),
  )
})
