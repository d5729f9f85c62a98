// What the workspace's calls must do for a caller whose link can be lost, and whose clock is its own.
import { randomBytes } from "node:crypto"
import { readFileSync, writeFileSync } from "node:fs"
import { expect, it } from "@effect/vitest"
import { workspaceOf } from "@untether/machine"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { Effect, Either, Stream, TestClock } from "effect"
import { makeDaemonStage } from "../daemon-stage.ts"
import { begin, eventually } from "../stage.ts"
import { folderAt, pathsOf, scenario, turnIn, undoAll } from "./project.ts"

const OUTBOX = { denyGlobs: [], folder: "out", since: 0, mostFiles: 5, mostBytes: 99, directories: "off" } as const

it.effect(
  "an upload whose every call is repeated makes one file, once",
  scenario(function* ({ machine, project }) {
    const uploadId = "one"
    const twice = <A, E>(call: Effect.Effect<A, E>) => Effect.all([call, call], { concurrency: 2 })
    yield* twice(machine.OpenUpload({ uploadId, root: project.root, denyGlobs: [], path: "a", mostBytes: 4 }))
    yield* twice(machine.WriteUpload({ uploadId, offset: 0, bytes: Buffer.from("ab") }))
    const gap = yield* Effect.flip(machine.WriteUpload({ uploadId, offset: 3, bytes: Buffer.from("d") }))
    expect(gap.message).toContain("was lost")
    yield* twice(machine.WriteUpload({ uploadId, offset: 2, bytes: Buffer.from("cd") }))
    expect((yield* twice(machine.CommitUpload({ uploadId }))).map(({ path }) => path)).toEqual(["a", "a"])
    yield* machine.AbortUpload({ uploadId })
    expect(project.contents()).toEqual({ a: "abcd" })
  }),
)

it.effect(
  "an upload that is abandoned leaves nothing, and cannot be committed",
  scenario(function* ({ machine, project }) {
    const uploadId = "one"
    yield* machine.OpenUpload({ uploadId, root: project.root, denyGlobs: [], path: "a", mostBytes: 4 })
    yield* TestClock.adjust("10 minutes")
    expect((yield* Effect.flip(machine.CommitUpload({ uploadId }))).message).toContain("cut off")
    yield* machine.AbortUpload({ uploadId })
    expect(project.contents()).toEqual({})
  }),
)

it.effect(
  "a repeated undo gives its first answer, and spares what was written since",
  scenario(function* ({ machine, workspace, project }) {
    project.init()
    const turn = yield* turnIn(workspace, project, () => project.write({ a: "1" }))
    const undo = machine.Restore({ ...turn, callId: "one", way: "undo", paths: ["a"] })
    const first = yield* undo
    project.write({ a: "1" })
    expect([yield* undo, pathsOf(first), project.has("a")]).toEqual([first, ["a"], true])
  }),
)

it.effect(
  "a repeated look at the outbox still names the directory that it set aside",
  scenario(function* ({ machine, project }) {
    project.write({ "out/site/a": "1" })
    const collect = machine.CollectOutbox({ ...OUTBOX, root: project.root, callId: "one" })
    const first = yield* collect
    expect([first.skipped.map(({ name }) => name), yield* collect]).toEqual([["site"], first])
  }),
)

it.effect(
  "the outbox's files are dated by the machine's clock, however far off the caller's is",
  scenario(function* ({ machine, project }) {
    project.write({ "out/a": "1" })
    const workspace = workspaceOf({ ...machine, Now: () => Effect.sync(() => Date.now()) })
    const sent = (since: number) =>
      Effect.map(workspace.collectOutbox({ ...OUTBOX, root: project.root, since }), ({ send }) => send.length)
    expect([yield* sent(-60_000), yield* sent(60_000)]).toEqual([1, 0])
  }),
)

it.effect(
  "no transfer touches the bridge's state folder, unless the config names the path",
  scenario(function* ({ workspace, project, configure }) {
    project.write({ "state/a": "1" })
    configure({ stateFolder: project.at("state") })
    const request = { root: project.root, denyGlobs: [], path: "state/a" }
    expect((yield* Effect.flip(workspace.browse(request))).message).toContain("denied")
    expect((yield* workspace.browse({ ...request, allowPrivate: true }))._tag).toBe("Preview")
  }),
)

it.live(
  "a large file, and names that are not UTF-8, cross a socket whole",
  scenario(function* ({ project, outside }) {
    const { bridge } = yield* makeDaemonStage(scriptedEngine().engine)
    const workspace = workspaceOf((yield* bridge()).machine)
    const bytes = randomBytes(20 * 2 ** 20)
    const file = { root: outside.root, denyGlobs: [], path: "large", mostBytes: bytes.length }
    yield* workspace.save(file, Stream.make(bytes))
    expect(Buffer.concat([...(yield* Stream.runCollect(workspace.download(file)))]).equals(bytes)).toBe(true)

    project.init()
    const odd = Buffer.concat([Buffer.from(project.at("caf")), Buffer.of(0xe9)])
    writeFileSync(odd, "old")
    const turn = yield* turnIn(workspace, project, () => {
      writeFileSync(odd, "new")
      project.write({ [`\uFEFF${"long".repeat(30)}`]: "1" })
    })
    expect(pathsOf(yield* undoAll(workspace, turn))).toEqual(["caf\0e9", `\uFEFF${"long".repeat(30)}`])
    expect([readFileSync(odd, "utf8"), outside.has("cache/untether")]).toEqual(["old", true])
  }),
)

it.live(
  "a turn's snapshots outlast its worker, with the turns that worked beside it",
  scenario(function* ({ project, outside }) {
    project.init()
    const beside = folderAt(outside.at("beside"))
    const stage = yield* makeDaemonStage(scriptedEngine("scripted", { holdsWrites: true }).engine, {
      linger: "2 seconds",
    })
    const first = yield* stage.bridge()
    const full = { settings: { level: "full" }, snapshots: true } as const
    yield* begin(first.machine, "a", "[[write: a | 1]] [[hang]]", { ...full, cwd: project.root })
    yield* eventually(
      Effect.sync(() => project.has("a")),
      Boolean,
    )
    yield* begin(first.machine, "b", "[[write: b | 1]]", { ...full, cwd: beside.root })
    yield* first.machine.EndOfTurn({ turnId: "b" })
    yield* Effect.all([first.machine.Stop({ turnId: "a" }), first.leave, stage.ended(0)])
    project.write({ mine: "1" })

    const { machine } = yield* stage.bridge()
    const none = Either.left("none")
    const { before = none, snapshot = none, sharedWith } = yield* machine.EndOfTurn({ turnId: "a" })
    const files = yield* machine.Changes({ before: yield* before, after: yield* snapshot })
    expect([pathsOf({ files }), sharedWith]).toEqual([["a"], [beside.root]])
  }),
)
