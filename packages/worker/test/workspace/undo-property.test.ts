import * as fs from "node:fs"
import { dirname } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect, FastCheck as fc } from "effect"
import { decodePath, encodePath, leadingFolders } from "../../src/workspace/names.ts"
import { LARGEST_FILE } from "../../src/workspace/snapshots/listing.ts"
import { type Folder, inProject, pathsOf, turnIn, undoAll } from "./project.ts"

const IGNORED = ["local", "x.log", "node_modules"]
/** Only Linux takes a name that is not UTF-8. */
const LATIN_1 = process.platform === "linux" ? [decodePath(Buffer.from("caf\xe9", "latin1"))] : []
const PLAIN = ["a", "b", "é *", ":x\n", "-f", ...LATIN_1]
const SECRET = "a secret"
const FOLDER = "a folder"

const editOf = (names: ReadonlyArray<string>, ...more: ReadonlyArray<"large">) =>
  fc.record({
    kind: fc.constantFrom("write", "write", "write", "delete", "chmod", "link", "rename", "rewrite", "mkdir", ...more),
    path: fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/")),
    pick: fc.nat(),
    bytes: fc.oneof(fc.uint8Array({ maxLength: 20 }), fc.constantFrom("", "a\r\nb\n", "text\n")),
  })
type Edit = ReturnType<typeof editOf> extends fc.Arbitrary<infer Value> ? Value : never

const diskOf = ({ root }: Folder) => {
  const at = (path: string) => encodePath(`${root}/${path}`)

  /** Every file, link and folder outside `.git`. */
  const state = (folder = "", found = new Map<string, string>()) => {
    for (const name of fs.readdirSync(at(folder), "buffer").map(decodePath).sort()) {
      const path = folder + name
      const stats = fs.lstatSync(at(path))
      if (name.startsWith(".git")) continue
      if (stats.isDirectory()) state(`${path}/`, found.set(path, FOLDER))
      else if (stats.isSymbolicLink()) found.set(path, `-> ${fs.readlinkSync(at(path))}`)
      else {
        const content = stats.size > LARGEST_FILE ? `${stats.size} bytes` : fs.readFileSync(at(path), "latin1")
        found.set(path, `${stats.mode & 0o100 ? "*" : "-"} ${content}`)
      }
    }
    return found
  }

  const remove = (path: string) => {
    if (!fs.lstatSync(at(path), { throwIfNoEntry: false })) return
    if (!fs.lstatSync(at(path)).isDirectory()) return fs.unlinkSync(at(path))
    for (const name of fs.readdirSync(at(path), "buffer")) remove(`${path}/${decodePath(name)}`)
    fs.rmdirSync(at(path))
  }

  const makeRoom = (path: string) => {
    for (const folder of leadingFolders(path))
      if (!fs.lstatSync(at(folder), { throwIfNoEntry: false })?.isDirectory()) {
        remove(folder)
        fs.mkdirSync(at(folder))
      }
    remove(path)
    return at(path)
  }

  const perform = ({ kind, path, pick, bytes }: Edit) => {
    const existing = [...state().keys()]
    const victim = existing[pick % existing.length]
    const place = pick % 2 ? (victim ?? path) : path
    if (kind === "write") return fs.writeFileSync(makeRoom(place), bytes)
    if (kind === "link") return fs.symlinkSync(pick % 3 ? "a" : "nowhere", makeRoom(place))
    if (kind === "mkdir") return fs.mkdirSync(makeRoom(path))
    if (kind === "large") {
      fs.writeFileSync(makeRoom(place), "")
      return fs.truncateSync(at(place), LARGEST_FILE + 1 + (pick % 1000))
    }
    if (victim === undefined) return
    if (kind === "delete") return remove(victim)
    const stats = fs.lstatSync(at(victim))
    if (kind === "chmod") return stats.isFile() && fs.chmodSync(at(victim), stats.mode ^ 0o111)
    const moving = `${dirname(root)}/moving`
    fs.renameSync(at(victim), moving)
    if (kind === "rename" || !stats.isFile()) return fs.renameSync(moving, makeRoom(path))
    // As `mv` and then `sed -i` do, which leaves a new file with other bytes.
    fs.writeFileSync(makeRoom(path), Buffer.concat([fs.readFileSync(moving), Buffer.from("!")]))
    fs.unlinkSync(moving)
  }
  return { state, performAll: (edits: ReadonlyArray<Edit>) => edits.forEach(perform) }
}

type State = ReadonlyMap<string, string>
const filesOf = (state: State): State => new Map([...state].filter(([, value]) => value !== FOLDER))
const differences = (one: State, other: State) =>
  [...new Set([...one.keys(), ...other.keys()])].filter((path) => one.get(path) !== other.get(path))
const namedIn = (names: ReadonlyArray<{ readonly path: string }>) => (path: string) =>
  names.some((name) => name.path === path || (name.path.endsWith("/") && path.startsWith(name.path)))

const small = fc.array(editOf([...PLAIN, "local", "x.log"]), { minLength: 2, maxLength: 8 })

it.effect.prop(
  "undo restores exactly the turn's changes, and redo brings them back",
  { committed: small, uncommitted: small, byAgent: small },
  ({ committed, uncommitted, byAgent }) =>
    inProject(({ workspace, project }) =>
      Effect.gen(function* () {
        const { state, performAll } = diskOf(project)
        project.init()
        performAll(committed)
        project.commit({ ".gitignore": IGNORED.join("\n") })
        performAll(uncommitted)
        const before = state()
        const turn = yield* turnIn(workspace, project, () => performAll(byAgent))
        const after = state()
        const plan = yield* undoAll(workspace, turn)
        expect(state()).toEqual(before)
        yield* workspace.redo({ ...turn, paths: pathsOf(plan) })
        expect(state()).toEqual(after)
      }),
    ),
  { fastCheck: { seed: 8, numRuns: 20, endOnFailure: true }, timeout: 120_000 },
)

const untidy = (minLength: number) => fc.array(editOf([...PLAIN, ...IGNORED], "large"), { minLength, maxLength: 8 })

it.effect.prop(
  "whatever the tree, the turn and the edits since, undo loses no byte, changes no edit and names all that it leaves",
  { committed: small, uncommitted: untidy(3), byAgent: untidy(2), atDesk: untidy(0) },
  ({ committed, uncommitted, byAgent, atDesk }) =>
    inProject(({ workspace, project }) =>
      Effect.gen(function* () {
        const { state, performAll } = diskOf(project)
        project.init()
        performAll(committed)
        project.commit({ ".gitignore": [...IGNORED, ".git.env"].join("\n") })
        performAll(uncommitted)
        const before = state()
        const turn = yield* turnIn(workspace, project, () => {
          performAll(byAgent)
          project.write({ ".git.env": SECRET })
        })
        const after = state()
        const byTurn = differences(filesOf(before), filesOf(after))
        const diff = yield* workspace.diff({ ...turn, denyGlobs: [] })
        const renamed = diff.files.flatMap(({ renamedFrom }) => (renamedFrom ? { path: renamedFrom } : []))
        const isListed = namedIn([...diff.files, ...renamed, ...diff.uncompared])
        expect(byTurn.filter((path) => !isListed(path))).toEqual([])
        expect(diff.patch).not.toContain(SECRET)

        performAll(atDesk)
        const edited = state()
        const plan = yield* undoAll(workspace, turn)
        const undone = state()
        const touched = differences(filesOf(edited), filesOf(undone))
        const byDesk = differences(filesOf(after), filesOf(edited))
        expect(touched.filter((path) => byDesk.includes(path) || !byTurn.includes(path))).toEqual([])
        expect(touched.filter((path) => filesOf(undone).get(path) !== filesOf(before).get(path))).toEqual([])
        expect([...touched, ".git.env"].sort()).toEqual(pathsOf(plan))

        const left = byTurn.filter((path) => filesOf(undone).get(path) !== filesOf(before).get(path))
        expect(left.filter((path) => !namedIn([...plan.skipped, ...plan.uncompared])(path))).toEqual([])
        const notTheTurns = (path: string) => before.get(path) === FOLDER || after.get(path) !== FOLDER
        const folders = [...edited.keys()].filter((path) => edited.get(path) === FOLDER && notTheTurns(path))
        expect(folders.filter((path) => undone.get(path) !== FOLDER)).toEqual([])

        yield* workspace.redo({ ...turn, paths: pathsOf(plan) })
        expect(filesOf(state())).toEqual(filesOf(edited))
      }),
    ),
  {
    fastCheck: { seed: 14, numRuns: 30, endOnFailure: true },
    timeout: 180_000,
  },
)
