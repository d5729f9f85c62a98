import { execFileSync, spawnSync } from "node:child_process"
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { isRequest, type Level, makeRunner, Reply, type Request, type RunEvent } from "@untether/core"
import { Chunk, Effect, Stream } from "effect"
import { demo, makeDemoRepository } from "../src/demo/index.ts"

const folder = Effect.acquireRelease(
  Effect.sync(() => mkdtempSync(join(tmpdir(), "demo-"))),
  (path) => Effect.sync(() => rmSync(path, { recursive: true })),
)
const repository = Effect.tap(folder, makeDemoRepository)
const runner = makeRunner(demo, { options: { pause_ms: 0 } })
const changed = (cwd: string) => execFileSync("git", ["status", "--short"], { cwd, encoding: "utf8" }).trim()
const testPasses = (cwd: string) => spawnSync(process.execPath, ["--test"], { cwd }).status === 0

const play = Effect.fnUntraced(function* (
  cwd: string,
  { level = "edits", choose = "Compare as numbers", deny }: { level?: Level; choose?: string; deny?: string } = {},
) {
  const asked: Array<string> = []
  const decide = (request: Request) => {
    asked.push(request.kind === "approval" ? request.access : request.kind)
    if (asked.at(-1) === deny) return Reply.Deny({})
    return request.kind === "question" ? Reply.Answer({ answers: [[choose]] }) : Reply.Approve({})
  }
  const run = (yield* runner).run({
    prompt: "hello",
    cwd,
    level,
    onRequest: (request) => Effect.succeed(decide(request)),
  })
  const events = Chunk.toArray(yield* Stream.runCollect(run))
  const kinds = events.flatMap((event) => (event._tag === "Action" ? [event.detail.kind] : []))
  return { asked, kinds, end: events.find((event) => event._tag === "Completed") }
})

describe("the demo engine", () => {
  it.scopedLive.each(["Compare as numbers", "Use a typed array"])("really fixes the bug: %s", (choose) =>
    Effect.gen(function* () {
      const cwd = yield* repository
      expect(testPasses(cwd)).toBe(false)
      const { kinds, end } = yield* play(cwd, { choose })
      expect([...new Set(kinds)]).toEqual(["notice", "todo", "tool", "question", "files", "approval", "command"])
      expect(end?.answer).toMatch(/\*\*passes\*\*.*scripted/s)
      expect(changed(cwd)).toBe("M median.mjs")
      expect(testPasses(cwd)).toBe(true)
    }),
  )

  it.scopedLive("can put the bug back, and then reports the failing test", () =>
    Effect.gen(function* () {
      const cwd = yield* repository
      yield* play(cwd, { deny: "command" })
      expect((yield* play(cwd, { choose: "Put the bug back" })).end?.answer).toContain("**fails**")
      expect(changed(cwd)).toBe("")
    }),
  )

  it.scopedLive.each([
    ["plan", [], ""],
    ["ask", ["question", "edit", "command"], "M median.mjs"],
    ["edits", ["question", "command"], "M median.mjs"],
    ["full", ["question"], "M median.mjs"],
  ] as const)("asks for what the level does not cover: %s", ([level, asked, status]) =>
    Effect.gen(function* () {
      const cwd = yield* repository
      expect((yield* play(cwd, { level })).asked).toEqual(asked)
      expect(changed(cwd)).toBe(status)
    }),
  )

  it.scopedLive("does nothing that was denied or not understood", () =>
    Effect.gen(function* () {
      const cwd = yield* repository
      for (const how of [{ deny: "question" }, { deny: "edit" }, { choose: "Rewrite it in Rust" }])
        expect((yield* play(cwd, { level: "ask", ...how })).end?.answer).toContain("changed nothing")
      expect(changed(cwd)).toBe("")
      const { kinds, end } = yield* play(cwd, { deny: "command" })
      expect(kinds).not.toContain("command")
      expect(end?.answer).toContain("not tested")
    }),
  )

  it.scopedLive("stops when cancelled, and takes another turn afterwards", () =>
    Effect.gen(function* () {
      const cwd = yield* repository
      const session = yield* (yield* runner).open({ cwd, resume: "earlier", settings: { level: "full" } })
      const waits = (event: RunEvent) => event._tag === "Action" && event.phase === "started" && isRequest(event.detail)
      const cancelled = session.run({ text: "go" }).pipe(
        Stream.tap((event) => (waits(event) ? session.interrupt : Effect.void)),
        Stream.runLast,
        Effect.flatten,
      )
      expect(yield* cancelled).toMatchObject({ outcome: "cancelled", sessionId: "earlier" })
      expect(changed(cwd)).toBe("")
      expect(yield* session.reusable({ level: "plan" })).toBe(true)
      const next = yield* Effect.flatten(Stream.runLast(session.run({ text: "go" }, { level: "plan" })))
      expect(next).toMatchObject({ outcome: "done" })
    }),
  )

  it.scopedLive("leaves a file that was changed by hand, and names one that is missing", () =>
    Effect.gen(function* () {
      const cwd = yield* repository
      const source = join(cwd, "median.mjs")
      writeFileSync(source, "mine")
      yield* makeDemoRepository(cwd)
      expect((yield* play(cwd)).end?.answer).toContain("no longer fits")
      expect(readFileSync(source, "utf8")).toBe("mine")
      rmSync(source)
      expect((yield* play(cwd)).end?.failure?.message).toContain("median.mjs")
    }),
  )

  it.scopedLive("refuses any other directory, even a clone of its own", () =>
    Effect.gen(function* () {
      const cwd = yield* folder
      execFileSync("git", ["clone", "--quiet", yield* repository, cwd])
      const before = readdirSync(cwd)
      expect((yield* play(cwd, { level: "full" })).end?.failure?.message).toContain(
        "only in its own scratch repository",
      )
      expect((yield* Effect.flip(makeDemoRepository(cwd))).message).toContain("not empty")
      expect([readdirSync(cwd), changed(cwd)]).toEqual([before, ""])
    }),
  )
})
