import { describe, expect, it } from "@effect/vitest"
import { loadTable, merged, type Table } from "@untether/config"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { Either } from "effect"
import { problem } from "../../src/problem.ts"
import type { Place } from "../../src/routing/place.ts"
import { type Route, route, type Said } from "../../src/routing/route.ts"
import type { Choices } from "../../src/store/choices.ts"

const engines = ["claude", "codex", "pi"].map((id) => scriptedEngine(id).engine)
const BASE = {
  default_engine: "codex",
  transports: {
    telegram: {
      bot_token: "1:x",
      chat_id: -1,
      allowed_user_ids: [7],
      session_mode: "chat",
      topics: { enabled: true, scope: "all" },
    },
  },
  projects: { Shop: { path: "/shop", default_engine: "claude", chat_id: -2 }, notes: { path: "/notes" } },
}

interface Case extends Partial<Said> {
  readonly config?: Table
  readonly place?: Partial<Place>
  readonly chat?: Choices
  readonly topic?: Choices
}

const routed = ({ text = "hello", replyTo, config = {}, place, chat = {}, topic }: Case) =>
  route(
    {
      config: Either.getOrThrow(loadTable(merged(BASE, config), "/untether.toml", { engines })).config,
      engines: engines.map((engine) => ({
        engine,
        runner: Either.left(problem("unused")),
        defaults: engine.id === "pi" ? { model: "small", permissions: "ask" } : {},
      })),
      place: { at: { chat: "-1", topic: topic && "9" }, chatKind: "group", sender: "7", ...place },
      botName: "my_bot",
      chat,
      topic,
    },
    { text, replyTo },
  )

const table = <A>(pick: (route: Route) => A, rows: ReadonlyArray<readonly [string, Case, A]>) =>
  it.each(rows)("%s", (_, given, wanted) => expect(pick(Either.getOrThrow(routed(given)))).toEqual(wanted))

const DEFAULT = { default_project: "notes" }
const origin = { runId: "run", engine: "pi", project: "notes", branch: "old", sessionId: "s1" }

describe("directives", () => {
  table(
    ({ engine, context, prompt }) => [engine.value, context.value.project, context.value.branch, prompt],
    [
      ["all three", { text: "/pi /shop @fix/cart add tests" }, ["pi", "shop", "fix/cart", "add tests"]],
      ["in any order and case", { text: "@x /SHOP@My_Bot /Pi go" }, ["pi", "shop", "x", "go"]],
      ["on the first line that is not blank", { text: "\n \n/pi\n/shop go" }, ["pi", undefined, undefined, "/shop go"]],
      [
        "an unknown /word begins the prompt",
        { text: "/pi /compact /shop" },
        ["pi", undefined, undefined, "/compact /shop"],
      ],
      [
        "an engine's command loses the bot's name",
        { text: "/compact@my_bot now" },
        ["codex", undefined, undefined, "/compact now"],
      ],
      ["a lone @ begins the prompt", { text: "/notes @ x" }, ["codex", "notes", undefined, "@ x"]],
      ["a mention is never a branch", { text: "@my_bot, /notes go" }, ["codex", "notes", undefined, "go"]],
      [
        "@word with no project is a word",
        { text: "/pi @alice @bob said" },
        ["pi", undefined, undefined, "@alice @bob said"],
      ],
      ["nothing may be left", { text: "/pi" }, ["pi", undefined, undefined, ""]],
      ["the prompt keeps its layout", { text: "/pi a\n\n  b" }, ["pi", undefined, undefined, "a\n\n  b"]],
    ],
  )

  it.each([
    ["/pi /codex go", "two engines"],
    ["/shop /notes go", "two projects"],
    ["/shop @a @b go", "two branches"],
  ])("%s is refused", (text, why) => expect(Either.getOrThrow(Either.flip(routed({ text }))).message).toContain(why))
})

describe("context", () => {
  const bound = { project: "shop", branch: "next" }
  table(
    ({ context: { value, source } }) => [value.project, value.branch, source],
    [
      ["nothing", {}, [undefined, undefined, "default"]],
      ["default_project", { config: DEFAULT }, ["notes", undefined, "config"]],
      [
        "a project's chat beats it",
        { config: DEFAULT, place: { at: { chat: "-2" } } },
        ["shop", undefined, "project chat"],
      ],
      [
        "the chat's binding beats that",
        { chat: { project: "notes" }, place: { at: { chat: "-2" } } },
        ["notes", undefined, "chat"],
      ],
      ["the topic's beats the chat's", { chat: { project: "notes" }, topic: bound }, ["shop", "next", "topic"]],
      ["a lone branch takes the project below", { text: "@x go", config: DEFAULT }, ["notes", "x", "directive"]],
      ["the bound alias keeps its branch", { text: "/shop go", topic: bound }, ["shop", "next", "directive"]],
      ["another alias does not", { text: "/notes go", topic: bound }, ["notes", undefined, "directive"]],
      [
        "directives beat a reply",
        { text: "/shop @x go", replyTo: { text: "dir: shop", origin } },
        ["shop", "x", "directive"],
      ],
      [
        "a footer stands in",
        { replyTo: { text: "done\n🏷 dir: Shop @fix/cart | opus · plan" } },
        ["shop", "fix/cart", "reply"],
      ],
      ["the last footer counts", { replyTo: { text: "dir: shop\n`CTX: notes @ b` more" } }, ["notes", "b", "reply"]],
      ["a forum topic ignores default_project", { config: DEFAULT, topic: {} }, [undefined, undefined, "default"]],
      [
        "a private topic takes it",
        { config: DEFAULT, topic: {}, place: { chatKind: "private" } },
        ["notes", undefined, "config"],
      ],
    ],
  )

  table(
    ({ unbound }) => unbound,
    [
      ["a forum topic with no context is unbound", { topic: {} }, true],
      ["unless the chat is bound", { topic: {}, chat: { project: "notes" } }, false],
      ["or it is in a project's chat", { topic: {}, place: { at: { chat: "-2", topic: "9" } } }, false],
    ],
  )

  it("refuses an alias that is no longer configured", () =>
    expect(Either.getOrThrow(Either.flip(routed({ replyTo: { text: "dir: gone" } }))).message).toContain("`gone`"))
})

describe("engine and session", () => {
  table(
    ({ engine, sessionId, prompt }) => [engine.value, engine.source, sessionId, prompt],
    [
      ["the config's", {}, ["codex", "config", undefined, "hello"]],
      ["the project's", { text: "/shop go" }, ["claude", "project", undefined, "go"]],
      ["the chat's", { text: "/shop go", chat: { engine: "pi" } }, ["pi", "chat", undefined, "go"]],
      ["the topic's", { chat: { engine: "pi" }, topic: { engine: "claude" } }, ["claude", "topic", undefined, "hello"]],
      ["a directive's", { text: "/codex go", topic: { engine: "claude" } }, ["codex", "directive", undefined, "go"]],
      ["a reply's session", { text: "/pi /notes go", replyTo: { text: "", origin } }, ["pi", "reply", "s1", "go"]],
      [
        "a directive's in a reply",
        { text: "/codex go", replyTo: { text: "", origin } },
        ["codex", "directive", undefined, "go"],
      ],
      [
        "a reply's, without its session on another branch",
        { text: "@new go", replyTo: { text: "", origin } },
        ["pi", "reply", undefined, "go"],
      ],
      [
        "a resume line in the reply",
        { replyTo: { text: "x\n↩️ claude --resume abc" } },
        ["claude", "reply", "abc", "hello"],
      ],
      [
        "the last resume line typed, and none reaches the engine",
        { text: "pi --resume one\ngo\n  ↩ `CLAUDE --resume two`  ", replyTo: { text: "", origin } },
        ["claude", "resume line", "two", "go"],
      ],
      [
        "only a whole line is one",
        { text: "run claude --resume abc" },
        ["codex", "config", undefined, "run claude --resume abc"],
      ],
    ],
  )

  table(
    ({ owner }) => owner,
    [
      ["a private chat owns its session", { place: { chatKind: "private" } }, "chat"],
      ["in a group the sender does", {}, "sender:7"],
      [
        "in a topic the topic does, in either mode",
        { topic: {}, config: { transports: { telegram: { session_mode: "stateless" } } } },
        "topic:9",
      ],
      ["outside the topic scope nobody does", { place: { at: { chat: "-3", topic: "9" } } }, undefined],
      ["nor in handoff mode", { config: { transports: { telegram: { session_mode: "stateless" } } } }, undefined],
    ],
  )
})

describe("settings", () => {
  table(
    ({ settings: { permissions, model } }) => [permissions.value, permissions.source, model.value, model.source],
    [
      ["the defaults", {}, ["edits", "default", undefined, "default"]],
      ["the top level", { config: { permissions: "plan" } }, ["plan", "config", undefined, "default"]],
      [
        "an engine's older keys beat it",
        { text: "/pi", config: { permissions: "plan" } },
        ["ask", "config", "small", "config"],
      ],
      [
        "its own key beats those",
        { text: "/pi", config: { pi: { permissions: "auto" } } },
        ["auto", "config", "small", "config"],
      ],
      [
        "each falls through on its own",
        {
          text: "/pi",
          chat: { permissions: "full", "pi.model": "large" },
          topic: { permissions: "ask", "codex.model": "x" },
        },
        ["ask", "topic", "large", "chat"],
      ],
    ],
  )
})
