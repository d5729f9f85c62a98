import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { FINAL, makeTestBridge } from "@untether/testkit/test-bridge"
import Sqlite from "better-sqlite3"
import { Effect } from "effect"
import { History } from "../../src/store/history.ts"

const FORMAT_1 = readFileSync(new URL("format-1.sql", import.meta.url), "utf8")

/** A bridge on what 0.1.0 stored, with the engine's sessions as they then were. */
const upgraded = Effect.fnUntraced(function* (more = "") {
  const world = yield* makeTestBridge({ config: { loop: { enabled: true } } })
  const database = new Sqlite(join(world.folder, "untether.db"))
  database.pragma("foreign_keys = OFF")
  database.exec(FORMAT_1.replaceAll("{root}", world.root) + more).close()
  for (const id of ["scripted-1", "scripted-5"])
    world.agent.sessions.set(id, { cwd: world.project, prompts: [`before, in ${id}`], updatedAt: 0 })
  return { ...world, bridge: yield* world.start }
})

it.scoped("format 1 keeps its sessions, grants, history, quota, loops and scheduled work", () =>
  Effect.gen(function* () {
    const { ask, command, bridge } = yield* upgraded()
    expect((yield* command("/status")).text).toMatch(/scheduled for later[\s\S]*look again/)
    expect((yield* command("/usage")).text).toMatch(/40%[\s\S]*\$0\.25/)
    expect((yield* ask("[[history]]")).text).toContain("before, in scripted-1")
    expect((yield* ask("[[bash: npm test]] [[results]]")).text).toContain("results: approved")

    const turns = yield* (yield* bridge.use(History)).ofSession({ engine: "scripted" }, "scripted-1")
    expect(turns.slice(0, 2).map(({ answer }) => answer)).toEqual(["the first answer", "ok"])
    yield* ask('[[action: {"kind":"schedule","name":"wake","cancelled":true} ]]')
    expect((yield* command("/status")).text).not.toContain("look again")
  }),
)

it.scoped("format 1's run that had begun is offered again, and its queued one runs", () =>
  Effect.gen(function* () {
    const { chat, agent, offers } = yield* upgraded()
    yield* chat.waitFor(/^done/)
    expect(agent.turns.map(({ prompt, sessionId }) => [prompt.text, sessionId])).toEqual([
      ["queued behind it", "scripted-5"],
    ])

    yield* chat.tap(yield* offers(/Resume/), /Resume/)
    yield* agent.prompted(2)
    expect(agent.turns[1]?.prompt.text).toMatch(/^You were interrupted/)
  }),
)

it.scoped("format 1's run that was cancelled stays cancelled", () =>
  Effect.gen(function* () {
    const { chat, agent } = yield* upgraded(
      `UPDATE reached SET reached = json_set(reached, '$.cancelled', json('true'))`,
    )
    const outcomes = yield* chat.until(({ messages }) => {
      const found = messages.flatMap(({ text }) => FINAL.exec(text)?.[1] ?? [])
      return found.length === 2 && found
    })
    expect([outcomes, agent.turns]).toEqual([["cancelled", "cancelled"], []])
  }),
)
