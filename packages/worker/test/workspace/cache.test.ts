import { randomBytes } from "node:crypto"
import { readdirSync, writeFileSync } from "node:fs"
import { statfs, writeFile } from "node:fs/promises"
import { expect, it } from "@effect/vitest"
import { workspaceOf } from "@untether/machine"
import { Effect, TestClock } from "effect"
import { vi } from "vitest"
import { CacheLimits } from "../../src/workspace/snapshots/cache.ts"
import { type Folder, manyFiles, scenario, turnIn, undoAll } from "./project.ts"

vi.mock("node:fs/promises", async (original) => {
  const real = await original<typeof import("node:fs/promises")>()
  return { ...real, statfs: vi.fn(real.statfs), writeFile: vi.fn(real.writeFile) }
})

const MEGABYTE = 2 ** 20

const cached = (outside: Folder) =>
  Object.values(outside.contents("cache")).reduce((sum, { length }) => sum + length, 0)

const limited = (limits: Partial<CacheLimits["Type"]>, test: ReturnType<typeof scenario>) => () =>
  Effect.provideService(test(), CacheLimits, { ...CacheLimits.defaultValue(), ...limits })

it.effect(
  "grows with what changed, not with the number of ignored files",
  scenario(function* ({ workspace, project, outside }) {
    project.init()
    project.commit({ ".gitignore": "*.o\n" })
    project.write(manyFiles(4000, (n) => `objects/some_module_with_a_long_name_${n}.o`))
    yield* turnIn(workspace, project, () => {})
    const start = cached(outside)
    yield* turnIn(workspace, project, () => {})
    expect(cached(outside) - start).toBeLessThan(200)
    yield* turnIn(workspace, project, () => project.write({ a: "1", "objects/some_module_with_a_long_name_999.o": "" }))
    expect(cached(outside) - start).toBeLessThan(10_000)
  }),
  60_000,
)

it.effect(
  "skips a snapshot that would leave too little of the disk free, and says so",
  scenario(function* ({ workspace, project, outside }) {
    project.init()
    project.write({ photo: randomBytes(2 * MEGABYTE) })
    const disk = { bsize: MEGABYTE, blocks: 100_000, bavail: 513 }
    vi.mocked(statfs, { partial: true }).mockResolvedValue(disk)
    yield* Effect.addFinalizer(() => Effect.sync(() => vi.mocked(statfs).mockReset()))
    const refusal = yield* Effect.flip(workspace.snapshot(project.root))
    expect(refusal).toMatchObject({ reason: "no-room", message: expect.stringContaining("less than 512") })
    expect(cached(outside)).toBeLessThan(10_000)

    // Ignored files give way to the rest.
    project.write({ ".gitignore": "photo" })
    yield* undoAll(workspace, yield* turnIn(workspace, project, () => project.write({ a: "1" })))
    expect([project.has("a"), cached(outside) < 10_000]).toEqual([false, true])
  }),
)

it.effect(
  "keeps earlier turns readable when a new worker's first snapshot gets no further than opening a file",
  scenario(function* ({ workspace, project, startWorker }) {
    project.init()
    const turn = yield* turnIn(workspace, project, () => project.write({ a: "1" }))
    const next = workspaceOf(yield* startWorker)
    vi.mocked(writeFile).mockImplementation(async (path) => {
      writeFileSync(String(path), "")
      throw new Error("ENOSPC: no space left on device")
    })
    yield* Effect.flip(next.snapshot(project.root)).pipe(
      Effect.ensuring(Effect.sync(() => vi.mocked(writeFile).mockReset())),
    )
    yield* undoAll(next, turn)
    expect(project.has("a")).toBe(false)
  }),
)

it.effect(
  "drops the oldest snapshots at its cap, but not those of an undone turn",
  limited(
    { cap: 6 * MEGABYTE },
    scenario(function* ({ workspace, project, outside }) {
      project.init()
      const rewrite = Effect.zipLeft(
        turnIn(workspace, project, () => project.write({ data: randomBytes(MEGABYTE) })),
        TestClock.adjust("2 hours"),
      )
      const undone = yield* rewrite
      const work = project.contents()
      yield* undoAll(workspace, undone)
      const [oldest, ...later] = yield* Effect.replicateEffect(rewrite, 8)
      expect(cached(outside)).toBeLessThan(6 * MEGABYTE)
      expect((yield* Effect.flip(workspace.planUndo(oldest ?? undone))).reason).toBe("expired")
      expect((yield* workspace.planUndo(later.at(-1) ?? undone)).files).toHaveLength(1)
      project.remove("data")
      yield* workspace.redo({ ...undone, paths: ["data"] })
      expect(project.contents().data === work.data).toBe(true)

      project.write({ more: randomBytes(7 * MEGABYTE) })
      expect((yield* Effect.flip(workspace.snapshot(project.root))).message).toContain("past 6")
    }),
  ),
  60_000,
)

it.effect(
  "keeps an undone turn for a week from the undo",
  scenario(function* ({ workspace, project, outside }) {
    project.init()
    const turn = yield* turnIn(workspace, project, () => project.write({ a: "1" }))
    const wait = (days: number) => Effect.zipRight(TestClock.adjust(`${days} days`), workspace.pruneSnapshots)
    yield* wait(6)
    yield* undoAll(workspace, turn)
    yield* wait(6)
    yield* workspace.redo({ ...turn, paths: ["a"] })
    expect(project.contents()).toEqual({ a: "1" })
    yield* wait(8)
    expect(readdirSync(outside.at("cache/untether/snapshots"))).toEqual([])
  }),
)
