import { utimesSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { begun, opening, result, resumed, runnerOn, says, sessionOn, turn } from "./claude-helpers.ts"
import { put, scratch } from "./support.ts"

const rows = (...all: ReadonlyArray<object>) => all.map((row) => `${JSON.stringify(row)}\n`).join("")
const typed = (content: unknown, fields: object = {}) => ({
  type: "user",
  cwd: "/my/app",
  message: { content },
  ...fields,
})
const reply = (uuid: string, model = "m") => ({ type: "assistant", uuid, message: { model } })

it.scoped("sessions of this directory that hold a prompt are listed, newest first", () =>
  Effect.gen(function* () {
    const home = yield* scratch
    const files = {
      oldest: rows(typed("Too old")),
      named: rows(typed("First"), { type: "custom-title", customTitle: "My name" }),
      long: rows(
        { pad: "x".repeat(200_000) },
        typed("Caveat", { isMeta: true }),
        typed([{ type: "text", text: "Fix it" }]),
      ),
      neighbour: rows(typed("Elsewhere", { cwd: "/my-app" })),
      empty: rows(typed("<command-name>/clear</command-name>")),
    }
    for (const [at, [id, text]] of Object.entries(files).entries()) {
      const path = join(home, ".claude/projects/-my-app", `${id}.jsonl`)
      put(path, text)
      utimesSync(path, at, at)
    }
    const { runner } = yield* runnerOn([], { machine: { home } })
    expect(yield* runner.sessions?.("/my/app", 2) ?? Effect.void).toEqual([
      { id: "long", title: "Fix it", updatedAt: 2000 },
      { id: "named", title: "My name", updatedAt: 1000 },
    ])
    expect(yield* runner.sessions?.("/other", 2) ?? Effect.void).toEqual([])
    expect(runner.startupFiles?.("/my/app")).toEqual(
      expect.arrayContaining(["/my/CLAUDE.md", join(home, ".claude/settings.json")]),
    )
  }),
)

it.scoped("a long directory's folder is found by its beginning", () =>
  Effect.gen(function* () {
    const folder = yield* scratch
    const cwd = `/${"a".repeat(220)}`
    put(join(folder, `projects/-${"a".repeat(199)}-hash/s1.jsonl`), rows(typed("Deep", { cwd })))
    const { runner } = yield* runnerOn([], { machine: { env: { CLAUDE_CONFIG_DIR: folder } } })
    expect(yield* runner.sessions?.(cwd, 5) ?? Effect.void).toMatchObject([{ title: "Deep" }])
  }),
)

it.scoped.each(["-project", "-begun-elsewhere"])(
  "a process is dropped once its session in %s goes on without it",
  (folder) =>
    Effect.gen(function* () {
      const home = yield* scratch
      const file = join(home, ".claude/projects", folder, "s1.jsonl")
      put(file, rows(reply("earlier")))
      const lines = [...resumed, says({ type: "text", text: "Done." }, { uuid: "ours" }), result()]
      const { session } = yield* sessionOn(lines, { machine: { home }, resume: "s1" })
      const reusable = session.reusable({ level: "ask", model: "other" })
      yield* turn(session)
      expect(yield* reusable, "before its reply is flushed").toBe(true)
      put(file, rows(reply("ours"), reply("unprinted", "<synthetic>")))
      expect(yield* reusable).toBe(true)
      put(file, rows(reply("from a terminal"), { pad: "x".repeat(100_000) }))
      expect(yield* reusable).toBe(false)
    }),
)

it.scoped("other instructions, or a budget other than what is left, need another launch", () =>
  Effect.gen(function* () {
    const plain = (yield* sessionOn(opening)).session
    expect(yield* plain.reusable({ level: "full", instructions: "Be brief" })).toBe(false)
    expect(yield* plain.reusable({ level: "full", maxCostUsd: 1 })).toBe(false)

    const spent = result({ model_usage_since_last_result: { m: { costUSD: 0.25 } } })
    const { session, launches } = yield* sessionOn([...begun, spent], { settings: { maxCostUsd: 1 } })
    yield* turn(session)
    expect(launches[0]?.args).toContain("--max-budget-usd=1")
    expect(yield* session.reusable({ level: "full", maxCostUsd: 0.75 })).toBe(true)
    expect(yield* session.reusable({ level: "full", maxCostUsd: 1 })).toBe(false)
  }),
)
