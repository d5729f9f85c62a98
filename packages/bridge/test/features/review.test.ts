import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import type { ChatMessage } from "@untether/local/memory-chat"
import { FINAL, makeRepository, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Deferred, Effect, Fiber, TestClock } from "effect"
import { review } from "../../src/features/review/index.ts"
import { makeTracker } from "../../src/features/review/tracker.ts"
import { shortPatch, summary } from "../../src/features/review/view.ts"
import { Router } from "../../src/routing/router.ts"
import { Run } from "../../src/runs/run.ts"
import { Workspace } from "../../src/workspace/workspace.ts"
import { folderAt } from "../workspace/project.ts"

const labels = ({ buttons }: ChatMessage) => buttons.flat().map(({ label }) => label)

const inRepository = Effect.fnUntraced(function* (options?: TestBridgeOptions) {
  const world = yield* startTestBridge(options)
  const { chat, command, replyTo } = world
  const files = folderAt(yield* makeRepository(world.project))
  /** Taps a button, and waits for its message to be edited. */
  const settle = (message: ChatMessage, label: string) =>
    Effect.zipRight(
      chat.tap(message, label),
      chat.waitFor(({ id, edits }) => id === message.id && edits > message.edits),
    )
  return {
    ...{ ...world, files, settle },
    open: (message: ChatMessage, label: string) => Effect.zipRight(chat.tap(message, label), replyTo(message, /./)),
    undo: Effect.flatMap(command("/undo"), (asked) => settle(asked, "Undo")),
  }
})

describe("/diff", () => {
  it.scoped("shows only the turn's changes, without git's headers or a denied file's content", () =>
    Effect.gen(function* () {
      const { ask, command, files } = yield* inRepository()
      expect((yield* command("/diff")).text).toContain("No turn has finished")
      expect((yield* command("/diff all")).text).toContain("Nothing is uncommitted")
      files.write({ "mine.txt": "mine\n" })
      const answer = yield* ask("go [[write: README.md | # New]] [[write: .env | KEY=hush]]")
      expect([answer.text, labels(answer)]).toEqual([expect.stringContaining("📝 2 files changed · +2 −1"), ["Diff"]])
      expect((yield* command("/diff")).text.split("\n").slice(1)).toEqual([
        ...["2 files changed · +2 −1", "", "➕ .env +1 · content hidden", "✏️ README.md +1 −1", ""],
        ...["README.md", "@@ line 1", "-# A project", "+# New", "\\ No newline at end of file"],
      ])
      const all = (yield* command("/diff all")).text
      expect([all.includes("+mine"), all.includes("hush")]).toEqual([true, false])
      for (const text of ["/diff some", "/undo all"]) expect((yield* command(text)).text).toContain("Usage")

      expect(labels(yield* ask("thanks"))).toEqual([])
      expect((yield* command("/diff")).text).toContain("changed no files")
      expect((yield* command("/undo")).text).toContain("nothing to undo")
    }),
  )

  it.scoped("sends a long diff as a document, and covers failed and cancelled turns", () =>
    Effect.gen(function* () {
      const { ask, command, chat, replyTo, offers } = yield* inRepository()
      yield* ask(`[[write: long.txt | ${"x\n".repeat(990)}x]] [[fail: other]]`)
      yield* command("/diff")
      const { files } = yield* chat.waitFor((message) => message.files.length > 0)
      expect(new TextDecoder().decode(files[0]?.bytes)).toContain("+x\n".repeat(990))

      const sent = yield* chat.say("[[write: b.txt | b]] [[ask: Well? | yes]]")
      yield* offers(/yes/)
      yield* chat.say("/cancel")
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^cancelled.*1 file changed/s)
    }),
  )

  it.scoped("says so outside a repository, and works once there is one", () =>
    Effect.gen(function* () {
      const { ask, command, project } = yield* startTestBridge()
      expect(labels(yield* ask("[[write: a.txt | a]]"))).toEqual([])
      for (const text of ["/diff", "/diff all", "/undo"])
        expect((yield* command(text)).text).toContain("not in a git repository")
      yield* makeRepository(project)
      expect(labels(yield* ask("[[write: b.txt | b]]"))).toEqual(["Diff"])
    }),
  )

  it("names renames and binaries, and keeps a long list short", () => {
    const many = Array.from({ length: 30 }, (_, index) => ({ path: `${index}.png`, change: "added" as const }))
    const moved = { path: "b\nc", renamedFrom: "a", change: "renamed", lines: { added: 0, removed: 0 } } as const
    const diff = { files: [moved, ...many], patch: "", truncated: true, withheld: [] }
    expect(summary("Diff", diff).text).toMatch(/a → b⏎c\n➕ 0.png binary\n.*and 6 more.*stops early/s)
    expect(shortPatch(diff)).toBeUndefined()
  })
})

describe("snapshots", () => {
  const tracked = Effect.fnUntraced(function* (snapshot: (real: Workspace) => Workspace["snapshot"]) {
    const { bridge } = yield* inRepository()
    const real = yield* bridge.use(Workspace)
    const workspace = new Workspace({ ...real, snapshot: snapshot(real) })
    const tracker = yield* bridge.use(Effect.provideService(makeTracker, Workspace, workspace))
    const place = { at: { chat: "1" }, chatKind: "private" } as const
    const target = yield* bridge.use(Effect.flatMap(Router, (router) => router.here(place)))
    const job = { ...target, id: "run", prompt: { text: "go" } }
    const hooks = yield* bridge.use(Effect.provideService(review, Workspace, workspace))
    return { tracker, hooks, job, run: new Run("lane", { job, phase: "working", startedAt: 0 }) }
  })

  it.scoped("hold a prompt up for a second at most, and then the commands say why", () =>
    Effect.gen(function* () {
      const asked = yield* Deferred.make<void>()
      const { tracker, run } = yield* tracked(
        () => () => Effect.zipRight(Deferred.succeed(asked, void 0), Effect.never),
      )
      const opening = yield* Effect.fork(Effect.flatten(tracker.open(run)))
      yield* asked
      yield* TestClock.adjust("1 second")
      yield* Fiber.join(opening)
      yield* tracker.close(run)
      expect((yield* Effect.flip(tracker.last({ chat: "1" }))).message).toContain("took too long")
    }),
  )

  it.scoped("let an answer leave with its button alone when the second is slow", () =>
    Effect.gen(function* () {
      const asked = yield* Deferred.make<void>()
      const stuck = Effect.zipRight(Deferred.succeed(asked, void 0), Effect.never)
      let taken = 0
      const { hooks, run } = yield* tracked((real) => (path) => (taken++ === 0 ? real.snapshot(path) : stuck))
      yield* (yield* hooks.beforeRun?.(run) ?? Effect.void)?.pending ?? Effect.void
      run.activity.count = 1
      const garnish = yield* Effect.fork(hooks.garnish?.(run, { outcome: "done", answer: "" }) ?? Effect.void)
      yield* asked
      yield* TestClock.adjust("150 millis")
      expect(yield* Fiber.join(garnish)).toEqual({ buttons: [[{ label: "Diff", data: "diff:show:run" }]] })
    }),
  )

  it.scoped("are taken once for a turn with no tool, which an unprompted turn still counts as sharing with", () =>
    Effect.gen(function* () {
      let taken = 0
      const { tracker, run, job } = yield* tracked((real) => (path) => Effect.tap(real.snapshot(path), () => taken++))
      yield* Effect.all([Effect.flatten(tracker.open(run)), tracker.close(run), tracker.find("1", "run")])
      expect(taken).toBe(1)

      const unprompted = new Run("other", { ...run.status, job: { ...job, id: "own" } }, true)
      for (const { activity } of [run, unprompted]) activity.count = 1
      yield* Effect.all([Effect.flatten(tracker.open(run)), tracker.close(unprompted), tracker.close(run)])
      expect((yield* tracker.find("1", "run")).doubt).toContain("Another run")
      expect((yield* Effect.flip(tracker.find("1", "own"))).message).toContain("by itself")
    }),
  )
})

describe("/undo", () => {
  it.scoped("waits for its button, spares later edits and can be redone, all across restarts", () =>
    Effect.gen(function* () {
      const { ask, command, chat, files, settle, bridge, start } = yield* inRepository()
      yield* ask("[[write: README.md | new]] [[write: a.txt | a]] [[write: b.txt | b]] [[write: c.txt | c]]")
      files.write({ "b.txt": "mine" })
      yield* bridge.crash
      const second = yield* start
      const asked = yield* command("/undo")
      expect(asked.text).toContain("• revert README.md\n• remove a.txt\n• remove c.txt\n\nLeft alone:\n• b.txt changed")
      expect(files.has("a.txt")).toBe(true)
      files.write({ "b.txt": "b", "c.txt": "mine" })
      yield* second.crash
      yield* start
      const done = yield* settle(asked, "Undo")
      expect(done.text).toMatch(/^Undone: 2 files.*c.txt changed since/s)
      expect(files.contents()).toEqual({ "README.md": "# A project\n", "b.txt": "b", "c.txt": "mine" })
      expect(labels(yield* settle(done, "Redo"))).toEqual([])
      expect(yield* chat.toastFor(yield* chat.tap(asked, "Undo"))).toContain("settled already")
      expect(files.contents()).toEqual({ "README.md": "new", "a.txt": "a", "b.txt": "b", "c.txt": "mine" })
    }),
  )

  it.scoped("tells the agent once, and not in front of a slash command", () =>
    Effect.gen(function* () {
      const { ask, undo, agent, bridge, start } = yield* inRepository()
      yield* ask("[[write: a.txt | a]]")
      yield* undo
      yield* bridge.crash
      yield* start
      for (const text of ["/compact", "next", "last"]) yield* ask(text)
      expect(agent.turns.slice(1).map(({ prompt }) => prompt.text)).toEqual([
        "/compact",
        expect.stringMatching(/^\[The user undid.*"a.txt".*\]\n\nnext$/),
        "last",
      ])
    }),
  )

  it.scoped("keeps old buttons to their own turn", () =>
    Effect.gen(function* () {
      const { ask, command, files, open, settle } = yield* inRepository()
      const first = yield* ask("[[write: a.txt | a]]")
      yield* ask("[[write: b.txt | b]]")
      expect((yield* settle(yield* command("/undo"), "Keep")).text).toContain("Kept")
      yield* settle(yield* open(yield* open(first, "Diff"), "Undo…"), "Undo")
      expect([files.has("a.txt"), files.has("b.txt")]).toEqual([false, true])
    }),
  )

  it.scoped("refuses while a run works in a nested directory, and for turns that overlapped", () =>
    Effect.gen(function* () {
      const config = (root: string) => ({ projects: { inner: { path: join(root, "app", "inner") } } })
      const { ask, command, chat, files, replyTo, offers } = yield* inRepository({ config })
      files.write({ "inner/kept.txt": "kept" })
      yield* ask("[[write: a.txt | a]]")
      const asked = yield* command("/undo")
      const other = yield* chat.say("/inner [[write: b.txt | b]] [[ask: Well? | yes]]", { topic: "7" })
      const question = yield* offers(/yes/)
      yield* chat.tap(asked, "Undo")
      yield* chat.waitFor("working in that directory now")

      yield* ask("[[write: c.txt | c]]")
      yield* chat.tap(question, "yes")
      yield* replyTo(other, FINAL)
      for (const where of [{}, { topic: "7" }]) expect((yield* command("/undo", where)).text).toContain("Another run")
      expect((yield* command("/diff")).text).toContain("may not be its work")
      expect(files.has("a.txt")).toBe(true)
    }),
  )

  it.scoped("refuses a turn that a crash cut off, whose diff may hold later edits", () =>
    Effect.gen(function* () {
      const { chat, command, bridge, start, offers } = yield* inRepository()
      yield* chat.say("[[write: a.txt | a]] [[ask: Well? | yes]]")
      yield* offers(/yes/)
      yield* bridge.crash
      yield* start
      expect((yield* offers(/Diff/)).text).toMatch(/^interrupted/)
      expect((yield* command("/undo")).text).toContain("The bridge was down")
    }),
  )
})
