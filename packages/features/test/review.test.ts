import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { describe, expect, it } from "@effect/vitest"
import { Runs } from "@untether/bridge/api"
import { Reply } from "@untether/core"
import type { ChatMessage } from "@untether/local/memory-chat"
import type { Machine } from "@untether/machine"
import { FINAL, makeRepository, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Deferred, Effect, Fiber, Schema, TestClock } from "effect"
import { collection } from "../../bridge/src/store/collection.ts"
import { CacheLimits } from "../../worker/src/workspace/snapshots/cache.ts"
import { formerSnapshot } from "../../worker/test/workspace/former-snapshot.ts"
import { folderAt } from "../../worker/test/workspace/project.ts"
import { shortPatch } from "../src/review/hunks.ts"
import { summary } from "../src/review/view.ts"

const labels = ({ buttons }: ChatMessage) => buttons.flat().map(({ label }) => label)

const inRepository = Effect.fnUntraced(function* (options?: TestBridgeOptions) {
  const world = yield* startTestBridge({ scripted: { holdsWrites: true }, ...options })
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
      expect((yield* command("/undo all")).text).toContain("Usage")

      expect(labels(yield* ask("thanks"))).toEqual([])
      expect((yield* command("/diff")).text).toContain("changed no files")
    }),
  )

  it.scoped("sends a long diff as a document, and covers failed and cancelled turns", () =>
    Effect.gen(function* () {
      const { ask, command, chat, replyTo, offers } = yield* inRepository()
      yield* ask(`[[write: long.txt | ${"x\n".repeat(990)}x]] [[fail: other]]`)
      yield* chat.tap(yield* command("/diff"), "As a file")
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
    const diff = { files: [...many, moved], patch: "", truncated: true, withheld: [], uncompared: [] }
    expect(summary("Diff", diff).text).toMatch(/a → b⏎c\n➕ 0.png binary\n.*and 6 more/s)
    expect(shortPatch(diff, 3000)).toBeUndefined()
  })
})

/** A worker that outlives its bridge, with some of its calls replaced. */
const lasting = (change: (real: Machine["Type"]) => Partial<Machine["Type"]> = () => ({})) =>
  Effect.gen(function* () {
    const made: Array<Machine["Type"]> = []
    const machine = (real: Machine["Type"]) => {
      made.push(real)
      return { ...real, ...change(real) }
    }
    const world = yield* inRepository({ outlives: true, machine })
    return { ...world, worker: yield* Effect.orDie(Effect.fromNullable(made[0])) }
  })

describe("snapshots", () => {
  it.scoped("come before the prompt on an engine that cannot hold its writes", () =>
    Effect.gen(function* () {
      const { ask, undo, files } = yield* inRepository({ scripted: {} })
      yield* Effect.all([ask("[[write: a.txt | a]]"), ask("thanks"), undo])
      expect(files.has("a.txt")).toBe(false)
    }),
  )

  it.scoped("are not needed by a turn that writes nothing", () =>
    Effect.gen(function* () {
      const { ask, command } = yield* inRepository()
      yield* ask(`[[action: ${JSON.stringify({ kind: "tool", name: "Read" })}]]`)
      expect((yield* command("/diff")).text).toContain("changed no files")
      expect((yield* command("/undo")).text).toBe("There is nothing to undo.")
    }),
  )

  it.scoped("span all the tries of a run, from the first that wrote", () =>
    Effect.gen(function* () {
      const tries = ["[[fail: cut-off]]", "[[write: a.txt | a]] [[fail: cut-off]]", "[[write: b.txt | b]]"]
      const machine = (real: Machine["Type"]): Machine["Type"] => ({
        ...real,
        StartTurn: ({ turnId }) => real.StartTurn({ turnId, prompt: { text: tries.shift() ?? "" } }),
      })
      const config = { auto_continue: { max_retries: 2 } }
      const { ask, undo } = yield* inRepository({ outlives: true, machine, config })
      yield* ask("go")
      expect([tries, (yield* undo).text]).toEqual([[], expect.stringMatching(/^Undone: 2 files/)])
    }),
  )

  it.scoped("are found at a turn's end by a bridge that never heard of the first", () =>
    Effect.gen(function* () {
      const { ask, undo } = yield* lasting(() => ({ StartOfTurn: () => Effect.never }))
      yield* ask("[[write: a.txt | a]]")
      expect((yield* undo).text).toMatch(/^Undone: 1 file/)
    }),
  )

  it.scoped("let an answer leave with its button alone when the second is slow, which a crash then does not lose", () =>
    Effect.gen(function* () {
      const [asked, slow] = [yield* Deferred.make<void>(), yield* Effect.makeLatch()]
      const forgotten = yield* Deferred.make<void>()
      const { ask, bridge, start, files, undo } = yield* lasting((real) => ({
        EndOfTurn: (turn) =>
          Effect.tap(real.EndOfTurn(turn), () => Effect.zipRight(Deferred.succeed(asked, void 0), slow.await)),
        Forget: (ids) => Effect.zipLeft(real.Forget(ids), Deferred.succeed(forgotten, void 0)),
      }))
      const answering = yield* Effect.fork(ask("[[write: a.txt | a]]"))
      yield* asked
      yield* TestClock.adjust("150 millis")
      const answer = yield* Fiber.join(answering)
      expect([answer.text.includes("📝"), labels(answer)]).toEqual([false, ["Diff"]])
      yield* forgotten
      yield* bridge.crash
      files.write({ "mine.txt": "mine" })
      yield* Effect.zipRight(slow.open, start)
      yield* undo
      expect([files.has("a.txt"), files.has("mine.txt")]).toEqual([false, true])
    }),
  )

  it.scoped("are not taken for a turn that the agent began, which still counts as sharing the directory", () =>
    Effect.gen(function* () {
      const { ask, command, chat, replyTo, offers } = yield* inRepository()
      const topic = { topic: "7" }
      yield* ask("[[workLater: 1000 | by itself]]", topic)
      const sent = yield* chat.say("[[write: a.txt | a]] [[ask: Well? | yes]]")
      const question = yield* offers(/yes/)
      yield* TestClock.adjust("1 second")
      yield* chat.waitFor("by itself")
      yield* chat.tap(question, "yes")
      yield* replyTo(sent, FINAL)
      expect((yield* command("/undo")).text).toContain("Another run")
      expect((yield* command("/diff", topic)).text).toContain("began it by itself")
    }),
  )
})

describe("a turn that outlives its bridge", () => {
  /** Begins a turn that asks a question, and gives a way to answer that at the worker and wait for the turn's end. */
  const begin = Effect.fnUntraced(function* (
    { chat, offers, bridge, worker }: Effect.Effect.Success<ReturnType<typeof lasting>>,
    first: string,
    then = "",
  ) {
    const sent = yield* chat.say(`${first} [[ask: Well? | yes]] ${then}`)
    yield* offers(/yes/)
    const [run] = (yield* bridge.use(Runs)).all()
    const [turnId, requestId] = [run?.status.turn?.id ?? "", run?.status.requests[0]?.id ?? ""]
    const reply = Reply.Answer({ answers: [["yes"]] })
    return { sent, finish: Effect.zipRight(worker.Respond({ turnId, requestId, reply }), worker.EndOfTurn({ turnId })) }
  })

  it.scoped("is undone without what a person wrote between its end and the bridge's return", () =>
    Effect.gen(function* () {
      const world = yield* lasting()
      const { bridge, start, files, replyTo, undo } = world
      const { sent, finish } = yield* begin(world, "[[write: a.txt | a]]", "[[write: b.txt | b]] [[write: c.txt | c]]")
      yield* Effect.zipRight(bridge.crash, finish)
      files.write({ "c.txt": "mine", "mine.txt": "mine" })
      yield* start
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^done.*3 files changed/s)
      expect((yield* undo).text).toMatch(/^Undone: 2 files.*c.txt changed since/s)
      expect(files.contents()).toEqual({ "README.md": "# A project\n", "c.txt": "mine", "mine.txt": "mine" })
    }),
  )

  it.scoped("claims no change if it used no tool", () =>
    Effect.gen(function* () {
      const world = yield* lasting()
      const { sent, finish } = yield* begin(world, "")
      yield* world.bridge.crash
      world.files.write({ "mine.txt": "mine" })
      yield* Effect.zipRight(finish, world.start)
      expect(labels(yield* world.replyTo(sent, FINAL))).toEqual([])
      expect((yield* world.command("/diff")).text).toContain("changed no files")
    }),
  )

  it.scoped("is still known to have shared its directory, even with a run on another worker", () =>
    Effect.gen(function* () {
      const world = yield* lasting((real) => ({
        EndOfTurn: (turn) => Effect.map(real.EndOfTurn(turn), (end) => ({ ...end, sharedWith: [] })),
      }))
      const { sent, finish } = yield* begin(world, "[[write: a.txt | a]]")
      yield* world.ask("[[write: b.txt | b]]", { topic: "7" })
      yield* Effect.all([world.bridge.crash, finish, world.start, world.replyTo(sent, FINAL)])
      expect((yield* world.command("/undo")).text).toContain("Another run")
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
      expect(done.text).toMatch(/^Undone: 2 files.*b.txt changed since.*c.txt changed since/s)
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
      yield* ask("[[write: inner/a.txt | a]]")
      const asked = yield* command("/undo")
      const other = yield* chat.say("/inner [[write: b.txt | b]] [[ask: Well? | yes]]", { topic: "7" })
      const question = yield* offers(/yes/)
      yield* chat.tap(asked, "Undo")
      yield* chat.waitFor("working in that directory now")

      const elsewhere = yield* ask("[[write: c.txt | c]]")
      expect((yield* command("/undo", { replyTo: elsewhere.id })).text).toContain("remove c.txt")
      yield* ask("[[write: inner/d.txt | d]]")
      yield* chat.tap(question, "yes")
      yield* replyTo(other, FINAL)
      for (const where of [{}, { topic: "7" }]) expect((yield* command("/undo", where)).text).toContain("Another run")
      expect((yield* command("/diff")).text).toContain("may not be its work")
      expect(files.has("inner/a.txt")).toBe(true)
      expect((yield* command("/undo")).text).toContain("remove c.txt")
    }),
  )

  it.scoped("works in a project and in its worktree, whatever the other is doing", () =>
    Effect.gen(function* () {
      const { ask, command, chat, files, replyTo, offers, undo, agent } = yield* inRepository()
      const topic = { topic: "7" }
      const sent = yield* chat.say("@fix [[write: b.txt | b]] [[ask: Well? | yes]]", topic)
      const question = yield* offers(/yes/)
      expect((yield* command("/undo", { ...topic, replyTo: sent.id })).text).toContain("has not finished")
      yield* ask("[[write: a.txt | a]]")
      yield* undo
      yield* chat.tap(question, "yes")
      const answer = yield* replyTo(sent, FINAL)
      expect([files.has("a.txt"), (yield* command("/undo", topic)).text]).toEqual([
        false,
        expect.stringContaining("remove b.txt"),
      ])

      const diff = yield* command("/diff all", { ...topic, replyTo: answer.id })
      expect(diff.text).toMatch(/^Uncommitted · fix.*b\.txt/s)
      yield* ask("[[write: c.txt | c]]", { ...topic, replyTo: diff.id })
      expect([files.has(".worktrees/fix/c.txt"), agent.turns.length]).toEqual([true, 3])
    }),
  )

  it.scoped("names a branch in full, and says when a turn's worktree has been removed", () =>
    Effect.gen(function* () {
      const { ask, command, files } = yield* inRepository()
      const { id: replyTo } = yield* ask("@feat/x [[write: a.txt | a]]")
      expect((yield* command("/diff all", { replyTo })).text).toMatch(/^Uncommitted · feat\/x\n/)
      yield* command("/diff", { replyTo })
      files.git("worktree", "remove", "--force", ".worktrees/feat/x")
      for (const name of ["/diff", "/undo"])
        expect((yield* command(name, { replyTo })).text).toContain("has been removed. Whatever was committed")
    }),
  )

  it.scoped("is not lost to a run beside it that used no tool", () =>
    Effect.gen(function* () {
      const { ask, command, chat, replyTo, offers } = yield* inRepository()
      const sent = yield* chat.say("[[write: a.txt | a]] [[ask: Well? | yes]]")
      const question = yield* offers(/yes/)
      yield* ask("just asking", { topic: "7" })
      yield* chat.tap(question, "yes")
      yield* replyTo(sent, FINAL)
      expect((yield* command("/undo")).text).toContain("remove a.txt")
    }),
  )

  it.scoped("means the turn that it replies to, as /diff does, and otherwise walks back", () =>
    Effect.gen(function* () {
      const { ask, command, files, settle, undo } = yield* inRepository()
      const write = (name: string) => ask(`[[write: ${name} | ${name}]]`)
      const [one, two] = yield* Effect.all([write("one"), write("two"), write("three"), ask("thanks")])
      const left = () => ["one", "two", "three"].filter(files.has)
      const diff = yield* command("/diff", { replyTo: one.id })
      expect(diff.text).toContain("+one")
      expect((yield* command("/diff", { replyTo: two.replyTo })).text).toContain("+two")
      expect((yield* command("/undo", { replyTo: (yield* command("/ping")).id })).text).toContain(
        "not from a recent turn",
      )
      yield* settle(yield* command("/undo", { replyTo: diff.id }), "Undo")
      expect(left()).toEqual(["two", "three"])

      yield* settle(yield* undo, "Redo")
      yield* undo
      expect(left()).toEqual(["two"])
      yield* undo
      expect([left(), (yield* command("/undo")).text]).toEqual([[], "There is nothing to undo."])
    }),
  )

  it.scoped("says once why a turn cannot be undone, and then goes further back", () =>
    Effect.gen(function* () {
      const { ask, command, files } = yield* inRepository()
      yield* Effect.all([ask("[[write: one | 1]]"), ask("[[write: two | 2]]")])
      files.commit({ two: "mine" })
      expect((yield* command("/undo")).text).toMatch(/two changed since.*again to go further back/s)
      expect((yield* command("/undo")).text).toMatch(/remove one.*Commits stay/s)
      files.git("switch", "-qc", "release")
      expect((yield* command("/undo")).text).toContain(
        "The branch stays: it is release, and was main before that turn.",
      )
    }),
  )

  it.scoped("puts no button that changes files where the one that led to it was", () =>
    Effect.gen(function* () {
      const { ask, open, settle, files } = yield* inRepository()
      const diff = yield* open(yield* ask("[[write: a.txt | a]]"), "Diff")
      const asked = yield* open(diff, "Undo…")
      const done = yield* settle(asked, "Undo")
      expect([diff, asked, done].map(({ buttons }) => buttons.map((row) => row.map(({ label }) => label)))).toEqual([
        [["Undo…", "All uncommitted"]],
        [["Keep", "Undo"]],
        [["Redo", "Diff"]],
      ])
      files.write({ "a.txt": "mine" })
      const refused = yield* settle(done, "Redo")
      files.remove("a.txt")
      yield* settle(refused, "Redo")
      expect(files.contents()["a.txt"]).toBe("a")
    }),
  )

  it.scoped("leaves the bridge's and the engines' own state alone when home is the project", () =>
    Effect.gen(function* () {
      const env: Record<string, string | undefined> = { ...process.env }
      const config = (root: string) => {
        env.HOME = root
        return { projects: { app: { path: root } } }
      }
      const { ask, command, root } = yield* startTestBridge({ config, setup: { env } })
      yield* makeRepository(root)
      yield* ask("[[write: note | x]] [[write: .claude/log | hush]] [[write: config/other | hush]]")
      expect((yield* command("/undo")).text).toMatch(/\n• remove note\n\nNot compared:/)
      for (const text of ["/diff", "/diff all"]) expect((yield* command(text)).text).not.toContain("+hush")
    }),
  )

  it.scoped("says under the answer when there was no room for a snapshot", () =>
    Effect.gen(function* () {
      const { ask, command } = yield* Effect.provideService(inRepository(), CacheLimits, { cap: 1, floor: 0 })
      expect((yield* ask("[[write: a.txt | a]]")).text).toContain("no room for a snapshot")
      expect((yield* command("/diff")).text).toContain("would have taken the cache")
    }),
  )

  it.scoped("works on what 0.1.0 stored, except for the private state in it", () =>
    Effect.gen(function* () {
      const env: Record<string, string | undefined> = { ...process.env }
      const config = (root: string) => {
        env.CODEX_HOME = join(root, "app", "state")
        return {}
      }
      const { bridge, command, files, root, settle } = yield* inRepository({ config, setup: { env } })
      files.write({ ".gitignore": "*.log\n", "old.log": "mine" })
      folderAt(files.at("uploads"))
      yield* Effect.promise(() => setTimeout(20))
      const before = formerSnapshot(join(root, "cache"), files)
      files.write({ "README.md": "new\n", "uploads/a": "a", "made/b": "b", "state/own": "hush", ".gitignore": "" })
      const after = formerSnapshot(join(root, "cache"), files)
      yield* bridge.use(
        Effect.gen(function* () {
          const stored = (name: string) => collection(name, Schema.Unknown)
          yield* (yield* stored("review-turns")).set("1", "run", { id: "run", title: "go", engine: "x", before, after })
          yield* (yield* stored("review-latest")).set("1", "", "run")
        }),
      )
      const diff = (yield* command("/diff")).text
      expect([diff.includes("+new"), /hush|mine/.test(diff)]).toEqual([true, false])
      const done = yield* settle(yield* command("/undo"), "Undo")
      expect(files.contents()).toEqual({
        ".gitignore": "*.log\n",
        "README.md": "# A project\n",
        "old.log": "mine",
        "state/own": "hush",
      })
      expect(files.has("uploads")).toBe(true)
      yield* settle(done, "Redo")
      expect(files.contents()).toMatchObject({ "README.md": "new\n", "made/b": "b" })
    }),
  )

  it.scoped("refuses a turn that a crash cut off, whose diff may hold later edits", () =>
    Effect.gen(function* () {
      const { chat, command, bridge, start, offers } = yield* inRepository()
      yield* chat.say("[[write: a.txt | a]] [[ask: Well? | yes]]")
      yield* offers(/yes/)
      yield* bridge.crash
      const second = yield* start
      expect((yield* offers(/Diff/)).text).toMatch(/^interrupted/)
      expect((yield* command("/undo")).text).toContain("cut off before its end")
      const [stored] = yield* second.use(
        Effect.flatMap(collection("review-turns", Schema.Unknown), (all) => all.list()),
      )
      expect(stored?.value).toHaveProperty("doubt")
    }),
  )
})
