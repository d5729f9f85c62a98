import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { type Recording, replay } from "@untether/testkit/replay"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { copySession as copyOfClaude } from "../src/claude/copy.ts"
import { copySession as copyOfPi } from "../src/pi/copy.ts"

const jsonl = (rows: ReadonlyArray<object>) => rows.map((row) => `${JSON.stringify(row)}\n`).join("")

describe("a copy of a Claude Code session", () => {
  it.scopedLive("holds the messages above the prompt, and is made only if that prompt is there", () =>
    Effect.gen(function* () {
      const home = yield* scratchFolder
      const folder = join(home, ".claude", "projects", "-project")
      mkdirSync(folder, { recursive: true })
      const kept = [
        { type: "user", uuid: "one", sessionId: "old", message: { content: `two\u2028${"é".repeat(100_000)}` } },
        { type: "assistant", uuid: "reply", parentUuid: "one", sessionId: "old" },
      ]
      const original = jsonl([
        ...kept,
        { type: "cost-state", totalCostUSD: 3, sessionId: "old" },
        { type: "queue-operation", content: "the second prompt", sessionId: "old" },
        { type: "user", uuid: "two", parentUuid: "reply", sessionId: "old" },
        { type: "system", subtype: "compact_boundary", uuid: "later", sessionId: "old" },
      ])
      writeFileSync(join(folder, "old.jsonl"), original)
      const host = { ...(yield* replay([])).host, home, env: {} }
      const copy = (sessionId: string, mark: string) => copyOfClaude(host, "/project", { sessionId, mark })

      expect((yield* Effect.flip(copy("old", "three"))).message).toContain("no longer has that prompt")
      expect((yield* Effect.flip(copy("../-project/old", "two"))).kind).toBe("session-gone")
      expect(readdirSync(folder)).toEqual(["old.jsonl"])

      const sessionId = yield* copy("old", "two")
      const file = join(folder, `${sessionId}.jsonl`)
      expect(readFileSync(file, "utf8")).toBe(jsonl(kept.map((row) => ({ ...row, sessionId }))))
      expect([statSync(file).mode & 0o777, readFileSync(join(folder, "old.jsonl"), "utf8")]).toEqual([0o600, original])
    }),
  )
})

describe("a copy of a Pi session", () => {
  const exchange = (id: string, type: string, data: object, fields?: object): Recording => [
    { dir: "in", data: { id, type }, expect: fields },
    { dir: "out", data: { id, type: "response", command: type, success: true, data } },
  ]

  it.scopedLive("is forked at the prompt that has the mark, and not at all without one", () =>
    Effect.gen(function* () {
      const sessionFile = join(yield* scratchFolder, "old.jsonl")
      writeFileSync(
        sessionFile,
        jsonl([
          { id: "a", message: { role: "user", content: "2000", timestamp: 1000 } },
          { id: "b", message: { role: "assistant", timestamp: 2000 } },
          { id: "c", message: { role: "user", timestamp: 2000 } },
        ]),
      )
      const state = (id: string, sessionId: string) =>
        exchange(id, "get_state", { sessionId, sessionFile, thinkingLevel: "off", messageCount: 3 })
      const opening: Recording = [{ dir: "spawn", data: ["pi"] }, ...state("1", "old")]
      const { host, awaited } = yield* replay([
        ...opening,
        ...exchange("2", "fork", { cancelled: false }, { entryId: "c" }),
        ...state("3", "new"),
        ...opening,
      ])
      const copy = (mark: string) => copyOfPi(host, { extra_args: [] }, "/project", { sessionId: "old", mark })
      expect(yield* copy("2000")).toBe("new")
      expect([(yield* Effect.flip(copy("3000"))).message, awaited()]).toEqual([
        expect.stringContaining("no longer has"),
        [],
      ])
    }),
  )
})
