import { execFileSync } from "node:child_process"
import * as fs from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { expect } from "@effect/vitest"
import {
  type MachineConfig,
  type TurnSnapshots,
  type Workspace,
  type WorkspaceMethods,
  workspaceOf,
} from "@untether/machine"
import { ConfigProvider, Effect, type Scope } from "effect"
import type { YieldWrap } from "effect/Utils"
import { makeWorkspace } from "../../src/workspace/workspace.ts"
import { configFor } from "../stage.ts"

const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" }
const AUTHOR = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]

export const folderAt = (root: string) => {
  fs.mkdirSync(root, { recursive: true })
  const at = (path: string) => join(root, path)
  const git = (...args: Array<string>) =>
    execFileSync("git", [...AUTHOR, ...args], { cwd: root, env: GIT_ENV, encoding: "utf8", stdio: "pipe" }).trimEnd()
  const write = (files: Record<string, string | Uint8Array>) => {
    for (const [path, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(at(path)), { recursive: true })
      fs.writeFileSync(at(path), content)
    }
  }
  const commit = (files: Record<string, string | Uint8Array> = {}) => {
    write(files)
    git("add", "-A")
    git("commit", "--allow-empty", "-qm", "work")
  }
  /** Every file and link outside `.git`, with its bytes and whether it is executable. */
  const contents = (folder = ""): Record<string, string> =>
    Object.fromEntries(
      fs.readdirSync(at(folder), { withFileTypes: true }).flatMap((child) => {
        const path = join(folder, child.name)
        if (child.name === ".git") return []
        if (child.isDirectory()) return Object.entries(contents(path))
        if (child.isSymbolicLink()) return [[path, `-> ${fs.readlinkSync(at(path))}`]]
        return [[path, (fs.statSync(at(path)).mode & 0o100 ? "* " : "") + fs.readFileSync(at(path), "latin1")]]
      }),
    )
  return {
    root,
    at,
    git,
    write,
    commit,
    contents,
    init: () => git("init", "-qb", "main"),
    has: (path: string) => fs.existsSync(at(path)),
    remove: (path: string) => fs.rmSync(at(path), { recursive: true, force: true }),
    link: (path: string, target: string) => fs.symlinkSync(target, at(path)),
    move: (from: string, to: string) => fs.renameSync(at(from), at(to)),
  }
}
export type Folder = ReturnType<typeof folderAt>

export interface Bench {
  readonly workspace: Workspace["Type"]
  readonly machine: WorkspaceMethods
  /** Starts another worker on the same machine. */
  readonly startWorker: Effect.Effect<WorkspaceMethods, never, Scope.Scope>
  readonly configure: (change: Partial<MachineConfig>) => void
  /** The worker's environment. */
  readonly env: Record<string, string>
  readonly project: Folder
  /** The folder that holds the project and the snapshot cache. */
  readonly outside: Folder
  /** The folders whose sessions it has asked to be closed. */
  readonly closed: ReadonlyArray<string>
}

/** Runs a test's body with an empty project and a `Workspace` that keeps its snapshots beside it. */
export const inProject = <E>(body: (bench: Bench) => Effect.Effect<void, E, Scope.Scope>) =>
  Effect.gen(function* () {
    const outside = yield* Effect.acquireRelease(
      Effect.sync(() => folderAt(fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "workspace-"))))),
      (folder) => Effect.sync(() => folder.remove("")),
    )
    let config = configFor("none")
    const configure: Bench["configure"] = (change) => {
      config = { ...config, ...change }
    }
    const env = { HOME: outside.at("home") }
    const project = folderAt(outside.at("project"))
    const closed: Array<string> = []
    const startWorker = Effect.map(
      makeWorkspace(
        Effect.sync(() => config),
        env,
        (folder) => Effect.sync(() => closed.push(folder)),
        outside.at("git-steps"),
      ),
      ({ methods }) => methods,
    )
    yield* startWorker.pipe(
      Effect.flatMap((machine) =>
        body({ workspace: workspaceOf(machine), machine, startWorker, configure, env, outside, project, closed }),
      ),
      Effect.withConfigProvider(ConfigProvider.fromJson({ XDG_CACHE_HOME: outside.at("cache") })),
    )
  }).pipe(Effect.scoped)

type Step = YieldWrap<Effect.Effect<unknown, unknown, Scope.Scope>>

export const scenario = (steps: (bench: Bench) => Generator<Step, void, never>) => () =>
  inProject((bench) => Effect.gen(() => steps(bench)))

/** Snapshots around some edits, as the bridge takes them around a turn. */
export const turnIn = (workspace: Bench["workspace"], { root }: Folder, edit: () => unknown) =>
  Effect.gen(function* () {
    const before = yield* workspace.snapshot(root)
    edit()
    return { before, after: yield* workspace.snapshot(root) }
  })

export const pathsOf = ({ files }: { readonly files: ReadonlyArray<{ readonly path: string }> }) =>
  files.map(({ path }) => path)

export const uncommittedIn = (
  workspace: Bench["workspace"],
  { root }: Pick<Folder, "root">,
  denyGlobs: Array<string> = [],
) => workspace.uncommitted({ root, denyGlobs })

/** Undoes all that the plan offers, which must go as planned. */
export const undoAll = (workspace: Bench["workspace"], turn: TurnSnapshots) =>
  Effect.gen(function* () {
    const plan = yield* workspace.planUndo(turn)
    expect(yield* workspace.undo({ ...turn, paths: pathsOf(plan) })).toEqual(plan)
    return plan
  })

export const manyFiles = (count: number, name: (index: number) => string) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [name(index), `${index}\n`]))
