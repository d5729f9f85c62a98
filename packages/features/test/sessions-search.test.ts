import { execFileSync } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { History, type PastRun, phrasesOf } from "@untether/bridge/api"
import type { ChatMessage } from "@untether/local/memory-chat"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { makeRepository, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import { snippetOf } from "../src/sessions/snippet.ts"
import { contextOf } from "../src/sessions/where.ts"

const labels = ({ buttons }: ChatMessage) => buttons.flat().map(({ label }) => label)

const start = Effect.fnUntraced(function* (options?: TestBridgeOptions) {
  const world = yield* startTestBridge({ engines: [scriptedEngine("other").engine], ...options })
  const history = yield* world.bridge.use(History)
  return {
    ...world,
    /** A run as format 1 stored it, with no project or branch. */
    stored: (prompt: string, rest: Partial<PastRun> = {}) =>
      history.add({
        ...{ id: prompt, prompt, at: { chat: "1" }, engine: "scripted", directory: world.project, sessionId: prompt },
        ...{ outcome: "done", answer: "", steps: 0, actions: [], startedAt: 0, endedAt: 0, ...rest },
      }),
    /** Searches, taps the first result, and gives what is said to that. */
    pick: Effect.fnUntraced(function* (words: string, who: { chat?: string; sender?: string } = {}) {
      const list = yield* world.command(`/sessions ${words}`, who)
      yield* world.chat.tap(list, /^1\./, who.sender)
      return yield* world.chat.waitFor(({ id }) => id > list.id)
    }),
  }
})

it.scoped("a tap goes on with that engine and branch, in a worktree made again, and Go back returns", () =>
  Effect.gen(function* () {
    const { ask, command, pick, chat, project, replyTo } = yield* start()
    yield* makeRepository(project)
    yield* ask("/other @fix/tax alpha [[say: The Walrus rounding is fixed.]]")
    yield* ask("omega")
    const tree = join(project, ".worktrees/fix/tax")
    execFileSync("git", ["worktree", "remove", tree], { cwd: project })
    expect((yield* command("/sessions walr")).text).toMatch(
      /1\. alpha.*\napp @fix\/tax · other · now\nThe Walrus rounding/,
    )

    const told = yield* pick("walrus")
    expect(told.text).toMatch(
      /made again.*next message continues it, with other in app @fix\/tax.*with scripted in app/s,
    )
    expect(existsSync(tree)).toBe(true)
    expect((yield* ask("beta [[history]]")).text).toMatch(/^done · other.*history: alpha.*beta.*fix\/tax/s)

    yield* chat.tap(told, /Go back/)
    yield* replyTo(told, /back where you were/)
    expect((yield* ask("gamma [[history]]")).text).toContain("history: omega; gamma")
  }),
)

it.scoped("Go back returns to the session that was displaced in the same folder", () =>
  Effect.gen(function* () {
    const { ask, pick, chat, replyTo } = yield* start()
    yield* ask("alpha")
    yield* ask("/new omega")
    expect(labels(yield* pick("omega"))).toEqual([])
    const told = yield* pick("alpha")
    yield* chat.tap(told, /Go back/)
    yield* replyTo(told, /back/)
    expect((yield* ask("[[history]]")).text).toContain("history: omega")
  }),
)

it.scoped("results are paged, hide secrets, and lapse", () =>
  Effect.gen(function* () {
    const secret = "abcdefghijklmnop-walrus-qrstuvwxyz0123456789"
    const { command, chat, stored, offers } = yield* start({ chat: { voice_transcription_api_key: secret } })
    for (let n = 1; n <= 51; n++) yield* stored(`task ${n} heron`)
    const list = yield* command("/sessions heron")
    expect(list.text).toContain("The newest 50 sessions with heron · page 1 of 10")
    expect([labels(list)[0], labels(list).slice(5)]).toEqual(["1. task 51 heron", ["Older ›"]])
    yield* chat.tap(list, /Older/)
    expect(labels(yield* offers(/Newer/))).toContain("6. task 46 heron")

    yield* stored(`use this long key, ${secret}`)
    expect(JSON.stringify(yield* command("/sessions key"))).not.toMatch(/abcdef|walrus/)
    expect((yield* command("/sessions otter")).text).toContain("Nothing in this chat")
    expect((yield* command(`/sessions ${"a ".repeat(13)}`)).text).toContain("up to 12 words")
    yield* TestClock.setTime(31 * 86_400_000)
    expect(yield* chat.toastFor(yield* chat.tap(yield* offers(/Newer/), /^6/))).toContain("lapsed")
  }),
)

it.scoped("a group sees only its own work, and only its admin changes its engine", () =>
  Effect.gen(function* () {
    const { command, stored, pick } = yield* start({
      chat: { chat_id: "-5", allowed_user_ids: ["1", "2"] },
      memory: { admins: ["1"] },
    })
    yield* stored("private walrus", { sessionId: "shared", engine: "other" })
    yield* stored("public walrus", { sessionId: "shared", engine: "other", at: { chat: "-5" } })
    yield* stored("rival walrus", { at: { chat: "-6" } })
    const list = yield* command("/sessions walrus", { chat: "-5" })
    expect(labels(list)).toEqual(["1. public walrus"])
    expect(list.text).not.toMatch(/private|rival/)
    expect((yield* pick("walrus", { chat: "-5", sender: "2" })).text).toContain("Reply to this message")
    expect((yield* pick("walrus", { chat: "-5" })).text).toMatch(/next message.*applies to this chat/s)
  }),
)

it.scoped("a session that cannot be the next message's says why, or goes on by a reply", () =>
  Effect.gen(function* () {
    const { ask, stored, pick, root, agent } = yield* start()
    yield* stored("gone", { project: "shop", directory: "/srv/shop" })
    yield* stored("older", { directory: "/srv/shop" })
    yield* stored("retired", { engine: "absent" })
    yield* stored("loose", { directory: root })
    expect((yield* pick("gone")).text).toContain("shop, is no longer in the config")
    expect((yield* pick("older")).text).toContain("/srv/shop, which is not a project's folder")
    expect((yield* pick("retired")).text).toMatch(/⚠️.*absent/)

    agent.sessions.set("loose", { cwd: root, prompts: ["loose"], updatedAt: 0 })
    const told = yield* pick("loose")
    expect((yield* ask("[[history]]", { replyTo: told.id })).text).toContain("history: loose")
  }),
)

it.scoped("an old run of a project in a subfolder is put on its branch, not on one named after the folder", () =>
  Effect.gen(function* () {
    const { stored, pick, root } = yield* start({
      config: (root) => ({ projects: { web: { path: `${root}/mono/web` } } }),
    })
    yield* makeRepository(join(root, "mono/web"))
    execFileSync(
      "sh",
      ["-c", "mv web/.git . && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm move"],
      {
        cwd: join(root, "mono"),
      },
    )
    yield* stored("walrus", { directory: join(root, "mono/web/.worktrees/fix/tax/web") })
    expect((yield* pick("walrus")).text).toContain("in web @fix/tax.")
  }),
)

it("a run's project and branch are worked out from its directory", () => {
  const project = (alias: string, worktrees_dir: string) => ({ alias, path: `/code/${alias}`, worktrees_dir })
  const projects = {
    ...{ app: project("app", "/code/app/.worktrees"), site: project("site", "/code") },
    ...{ a: project("a", "/trees"), b: project("b", "/trees") },
  }
  const of = (directory: string, rest = {}) => contextOf({ projects }, "/start", { directory, ...rest })
  expect(of("/code/app")).toEqual({ project: "app" })
  expect(of("/code/app/.worktrees/fix/tax")).toEqual({ project: "app", branch: "fix/tax" })
  expect(of("/code/next")).toEqual({ project: "site", branch: "next" })
  expect(of("/code/app", { project: "renamed" })).toEqual({ project: "app" })
  expect(of("/code/app", { project: "app", machine: "far" })).toBeUndefined()
  expect(of("/start")).toEqual({})
  expect([of("/trees/x"), of("/elsewhere"), of("/code")]).toEqual([undefined, undefined, undefined])
})

it("a snippet is one line around the match, which is in bold", () => {
  const { text, spans } = snippetOf(
    ["café", `${"before ".repeat(20)}the\nCafé 购物车${" after".repeat(40)}`],
    phrasesOf("cafe 购物"),
  )
  expect(text).toMatch(/^…before .{20,40}Café 购物车 after.*…$/)
  expect(spans.map(({ offset, length }) => text.slice(offset, offset + length))).toEqual(["Café", "购物"])
})

it("a snippet drops Markdown's marks, and makes nothing in it a command or a link", () => {
  expect(snippetOf(["**Read** `README.md`, then /restart"], phrasesOf("read"))).toEqual({
    text: "Read README.md, then /restart",
    spans: [
      { style: "code", offset: 5, length: 9 },
      { style: "code", offset: 21, length: 8 },
      { style: "bold", offset: 0, length: 4 },
    ],
  })
})
