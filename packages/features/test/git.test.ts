import { describe, expect, it } from "@effect/vitest"
import type { ChatMessage } from "@untether/local/memory-chat"
import { FINAL, makeRepository, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import { appears, script } from "../../worker/test/workspace/branch-bench.ts"
import { folderAt } from "../../worker/test/workspace/project.ts"
import { commitMessage } from "../src/git/message.ts"
import { leaveBranch } from "../src/git/removed.ts"

const labels = ({ buttons }: ChatMessage) => buttons.flat().map(({ label }) => label)
/** Which half of its row a button covers. */
const sideOf = ({ buttons }: ChatMessage, label: string) =>
  buttons.flatMap((row) => row.flatMap((each, at) => (each.label.startsWith(label) ? `${at}/${row.length}` : [])))[0]

const onBranch = Effect.fnUntraced(function* (options: TestBridgeOptions = {}) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null" }
  const world = yield* startTestBridge({ ...options, setup: { env } })
  const { chat, command, root } = world
  env.PATH = `${root}/bin:${env.PATH}`
  const main = folderAt(yield* makeRepository(world.project))
  main.git("config", "user.name", "Someone")
  main.git("config", "user.email", "someone@example.com")
  script(folderAt(root), "bin/gh", "echo 'none of the git remotes point to a known GitHub host' >&2; exit 1")
  yield* command("/ctx set app @fix")
  yield* command("/git")
  /** Taps a button, and waits for the new message that answers it. */
  const open = Effect.fnUntraced(function* (message: ChatMessage, label: string, sender?: string) {
    const seen = new Set((yield* chat.messages).map(({ id }) => id))
    yield* chat.tap(message, label, sender)
    return yield* chat.waitFor(({ id }) => !seen.has(id))
  })
  const becomes = (message: ChatMessage, wanted: RegExp) =>
    chat.waitFor(({ id, text }) => id === message.id && wanted.test(text))
  /** Taps a button, and waits for its own message to say this. */
  const settle = (message: ChatMessage, label: string, wanted: RegExp) =>
    Effect.zipRight(chat.tap(message, label), becomes(message, wanted))
  const addRemote = () => {
    const origin = folderAt(`${root}/origin`)
    origin.git("init", "-qb", "main", "--bare")
    main.git("remote", "add", "origin", origin.root)
    main.git("push", "-qu", "origin", "main")
    return origin
  }
  return { ...world, main, tree: folderAt(main.at(".worktrees/fix")), open, becomes, settle, addRemote }
})

describe("/git", () => {
  it.scoped("takes a branch from its first prompt to its removal, with no turn of its own", () =>
    Effect.gen(function* () {
      const { ask, command, chat, agent, main, tree, open, settle, addRemote } = yield* onBranch()
      const origin = addRemote()
      yield* command("/ctx set app @fix", { topic: "7" })
      yield* ask("add a cart. [[write: cart.ts | cart]]")
      yield* ask("what is this?")
      yield* ask("round the total. [[write: total.ts | total]] [[write: .env | A=1]]")
      const card = yield* command("/git")
      expect(card.text).toBe("fix · app\nNo commits that main lacks\n3 files uncommitted")
      const proposed = yield* open(card, "Commit…")
      expect(proposed.text).toMatch(/may be secret:\n• .env by its name.*Add a cart\n\n- Round the total\n/s)
      expect([sideOf(card, "Commit"), sideOf(proposed, "Commit")]).toEqual(["1/2", "0/2"])
      const reworded = yield* command("feat: a cart", { replyTo: proposed.id })
      expect(yield* chat.toastFor(yield* chat.tap(proposed, "Commit"))).toContain("settled already")
      const committed = yield* settle(reworded, "Commit", /^✓ Committed/)
      expect(tree.git("log", "-1", "--format=%s")).toBe("feat: a cart")

      const pushed = yield* settle(yield* open(committed, "Push…"), "Push", /^✓ Pushed fix to origin/)
      const merged = yield* settle(yield* open(pushed, "Merge…"), "Merge", /^✓ Merged fix into main/)
      const shipped = yield* settle(yield* open(merged, "Push main…"), "Push", /^✓ Pushed main/)
      expect(origin.git("rev-parse", "main", "fix").split("\n")).toEqual(Array(2).fill(tree.git("rev-parse", "HEAD")))
      expect(labels(yield* open(shipped, "Worktrees"))).toEqual(["main · the project", "fix"])
      const removal = yield* open(shipped, "Remove…")
      expect(removal.text).toMatch(/goes too.*will be lost:\n• .env/s)
      const removed = yield* settle(removal, "Remove, and lose these", /^✓ Removed/)
      expect(removed.text).toMatch(/next message runs in app, in its own checkout.\nStill bound to fix: 1 topic/)
      expect((yield* open(card, "Diff")).text).toContain("no worktree")
      expect([main.has(".worktrees/fix"), main.git("branch"), agent.turns.length]).toEqual([false, "* main", 3])
      yield* ask("next")
      expect(agent.turns.at(-1)?.cwd).toBe(main.root)
    }),
  )

  it.scoped(
    "asks again, on the other side, when the files have changed, and keeps the message through a failed hook",
    () =>
      Effect.gen(function* () {
        const { command, chat, agent, main, tree, open, settle } = yield* onBranch()
        tree.write({ a: "a" })
        const asked = yield* command("Mine", { replyTo: (yield* open(yield* command("/git"), "Commit…")).id })
        tree.write({ b: "b" })
        const again = yield* settle(asked, "Commit", /^Things changed.*2 files changed.*Mine/s)
        expect(sideOf(again, "Commit")).not.toBe(sideOf(asked, "Commit"))
        script(main, ".git/hooks/pre-commit", "seq 1000; echo a: bad style; exit 1")
        const failed = yield* settle(again, "Commit", /^Not committed.*a: bad style$/s)
        expect(sideOf(failed, "Ask the agent")).not.toBe(sideOf(again, "Commit"))
        yield* chat.waitFor(({ files }) => files[0]?.name === "output.txt")
        const retry = yield* open(failed, "Try again…")
        expect(retry.text).toContain("Mine")
        yield* settle(retry, "Cancel", /^Nothing was changed/)
        yield* Effect.zipRight(chat.tap(failed, "Ask the agent"), chat.waitFor(FINAL))
        expect(agent.turns).toMatchObject([
          { cwd: tree.root, prompt: { text: expect.stringContaining("> a: bad style") } },
        ])
      }),
  )

  it.scoped("holds up nothing during a slow hook, and commits once through a double tap and a crash", () =>
    Effect.gen(function* () {
      const { command, chat, main, tree, open, becomes, bridge, start } = yield* onBranch({ outlives: true })
      tree.write({ a: "a" })
      const [began, go] = [main.at(".git/began"), main.at(".git/go")]
      script(main, ".git/hooks/pre-commit", `echo >> ${began}; until [ -e ${go} ]; do sleep 0.05; done`)
      const asked = yield* open(yield* command("/git"), "Commit…")
      yield* Effect.repeatN(chat.tap(asked, "Commit"), 1)
      yield* appears(main, ".git/began")
      expect((yield* command("Too late", { replyTo: asked.id })).text).toContain("settled already")
      yield* Effect.zipRight(bridge.crash, start)
      main.write({ ".git/go": "" })
      expect((yield* becomes(asked, /^✓/)).text).toMatch(/^✓ Committed \w+\nUpdate a\n/)
      expect([tree.git("rev-list", "--count", "main.."), folderAt(main.at(".git")).contents().began]).toEqual([
        "1",
        "\n",
      ])
    }),
  )

  it.scoped("cancels a slow hook after a crash, leaves the index and the base as they were, and can try again", () =>
    Effect.gen(function* () {
      const { command, chat, main, tree, open, becomes, settle, bridge, start } = yield* onBranch({ outlives: true })
      const hang = (hook: string) =>
        script(main, `.git/hooks/${hook}`, `echo slow; touch ${main.at(`.git/${hook}`)}; sleep 600`)
      const reach = Effect.fnUntraced(function* (from: ChatMessage, label: string, verb: string, hook: string) {
        hang(hook)
        const asked = yield* open(from, label)
        yield* Effect.zipRight(chat.tap(asked, verb), appears(main, `.git/${hook}`))
        return asked
      })
      const cancel = (asked: ChatMessage, wanted: RegExp) =>
        Effect.zipRight(chat.say("/cancel", { replyTo: asked.id }), becomes(asked, wanted))
      tree.write({ a: "a" })
      const first = yield* reach(yield* command("/git"), "Commit…", "Commit", "pre-commit")
      yield* Effect.zipRight(bridge.crash, start)
      yield* Effect.repeat(command("/status"), { until: ({ text }) => text.includes("Committing…") })
      const cancelled = yield* cancel(first, /^Not committed: cancelled\s+slow/)
      expect(tree.git("status", "--short")).toBe("?? a")

      script(main, ".git/hooks/pre-commit", "true")
      const second = yield* reach(cancelled, "Try again…", "Commit", "post-commit")
      expect(yield* chat.toastFor(yield* chat.tap(second, "Commit"))).toBe("That is under way already.")
      yield* TestClock.adjust("1 second")
      const made = yield* settle(yield* becomes(second, /^Committing…/), "Cancel", /^✓ Committed/)
      expect(tree.git("status", "--short")).toBe("")

      script(main, ".git/hooks/post-commit", "true")
      main.commit({ b: "b" })
      const merging = yield* reach(made, "Merge…", "Merge", "pre-merge-commit")
      const unmerged = yield* cancel(merging, /^Not merged: cancelled\nmain is as it was/)
      expect([main.git("status", "--short"), main.has("a")]).toEqual(["", false])
      script(main, ".git/hooks/pre-merge-commit", "true")
      yield* settle(yield* open(unmerged, "Try again…"), "Merge", /^✓ Merged/)
    }),
  )

  it.scoped("says before a removal that a kept job would outlast it", () =>
    Effect.gen(function* () {
      const { command, chat, open } = yield* onBranch()
      yield* Effect.zipRight(chat.say("/sh sleep 600 >/dev/null 2>&1 &"), chat.waitFor(/exit 0/))
      yield* command("/jobs")
      expect((yield* open(yield* command("/git"), "Remove…")).text).toContain("1 kept job would go on running")
    }),
  )

  it.scoped("says before a removal that a scheduled prompt would make the branch again", () =>
    Effect.gen(function* () {
      const { command, open } = yield* onBranch()
      yield* command("/at 1h @main elsewhere")
      yield* command("/at 1h tidy up")
      expect((yield* open(yield* command("/git"), "Remove…")).text).toContain(
        "1 scheduled prompt would make this branch",
      )
    }),
  )

  it.scoped("says before a removal that a /sh command is running there, and not of one elsewhere", () =>
    Effect.gen(function* () {
      const { command, chat, open } = yield* onBranch()
      const card = yield* command("/git")
      yield* chat.say("/sh sleep 600", { replyTo: (yield* command("/git @main")).id })
      yield* command("/ping")
      expect((yield* open(card, "Remove…")).text).not.toContain("would go on running")
      yield* chat.say("/sh sleep 600")
      expect((yield* open(yield* command("/git"), "Remove…")).text).toContain("1 /sh command would go on running")
      expect((yield* command("/jobs")).text).toContain("2 /sh commands still running: see /status.")
    }),
  )

  it.scoped("rolls a conflict back and offers it to the agent, and removes nothing under a run", () =>
    Effect.gen(function* () {
      const { command, chat, agent, main, tree, open, settle, offers } = yield* onBranch()
      tree.commit({ "README.md": "theirs" })
      main.commit({ "README.md": "ours" })
      const card = yield* command("/git")
      const failed = yield* settle(yield* open(card, "Merge…"), "Merge", /conflict\n• README.md\nmain is as it was/)
      yield* Effect.zipRight(chat.tap(failed, "Ask the agent"), chat.waitFor(FINAL))
      expect(agent.turns[0]).toMatchObject({ cwd: tree.root, prompt: { text: expect.stringContaining("> README.md") } })
      const removal = yield* open(card, "Remove…")
      expect(removal.text).toContain("The branch fix stays, with 1 commit that main lacks")
      yield* Effect.zipRight(chat.say("[[ask: Well? | yes]]"), offers(/yes/))
      yield* settle(removal, "Remove", /^Not removed\nA run is working/)
      expect(tree.has("README.md")).toBe(true)
    }),
  )

  it.scoped("opens a pull request, and adds it to the card once gh has answered", () =>
    Effect.gen(function* () {
      const { command, root, tree, open, settle, addRemote } = yield* onBranch()
      addRemote()
      tree.commit({ a: "a" })
      const url = "https://github.com/owner/shop/pull/12"
      const statusCheckRollup = [
        { name: "lint", conclusion: "FAILURE" },
        { name: "test", conclusion: "" },
      ]
      const view = JSON.stringify({ number: 12, url, state: "OPEN", isDraft: false, statusCheckRollup })
      const viewing = `[ -e ${root}/made ] && echo '${view}' || { echo 'no pull requests found' >&2; exit 1; }`
      script(folderAt(root), "bin/gh", `if [ $2 = create ]; then touch ${root}/made; echo ${url}; else ${viewing}; fi`)
      const asked = yield* open(yield* command("/git"), "Pull request…")
      expect(asked.text).toContain("pushed to origin first")
      const opened = yield* settle(asked, "Open pull request", /#12 · open\nChecks: 1 failed \(lint\) · 1 running/)
      expect(labels(opened)).toEqual(["Diff", "Merge…", "Remove…", "Worktrees", "Fetch"])
      yield* settle(opened, "Fetch", /^✓ Fetched/)
    }),
  )

  it.scoped("lets a group's members look, and only its admins change anything", () =>
    Effect.gen(function* () {
      const { command, main, open } = yield* onBranch({
        chat: { chat_id: "-5", allowed_user_ids: ["1", "2"] },
        memory: { admins: ["1"] },
      })
      main.write({ a: "a" })
      const card = yield* command("/git", { chat: "-5", sender: "2" })
      expect((yield* open(card, "Commit…", "2")).text).toContain("only its admins")
      const asked = yield* open(card, "Commit…", "1")
      expect((yield* open(asked, "Commit", "2")).text).toContain("only its admins")
      expect((yield* command("Mine", { replyTo: asked.id, sender: "2" })).text).toContain("only its admins")
      expect(main.git("status", "--short")).toBe("?? a")
      expect((yield* command("/git @typo")).text).toContain("no worktree")
      expect((yield* command("/git push -f")).text).toContain("Usage")
    }),
  )
})

it.scoped("says nothing of bindings when the worktree that has gone was only a terminal's folder", () =>
  Effect.gen(function* () {
    const { bridge, command } = yield* startTestBridge()
    yield* command("/ctx set app")
    const place = { at: { chat: "1" }, chatKind: "private" } as const
    const said = yield* bridge.use(leaveBranch(place, { project: "app", folder: { directory: "/gone" } }))
    expect(said.text).toBe("Your next message runs in app, in its own checkout.")
  }),
)

it("proposes a message from the first sentence of each request, or else from the files", () => {
  expect(commitMessage(["fix e.g. the cart.ts bug. It rounds twice", "thanks!", "thanks"], [])).toBe(
    "Fix e.g. the cart.ts bug\n\n- Thanks",
  )
  expect(commitMessage(["x".repeat(80)], [])).toBe(`X${"x".repeat(70)}…\n\n- X${"x".repeat(79)}`)
  expect(commitMessage([], ["src/a.ts", "b"])).toBe("Update a.ts and 1 more")
})
