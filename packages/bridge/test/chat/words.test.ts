import { setTimeout } from "node:timers/promises"
import { expect, it } from "@effect/vitest"
import type { Content, EditOptions } from "@untether/chat"
import { FINAL, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Clock, Effect, TestClock } from "effect"

const SECRET = "sk-made_up_*secret*_0123456789"
const STEP = '[[action: {"kind":"command","command":"ls"} ]]'
const drip = (pause: number, ...pieces: ReadonlyArray<string>) => `[[drip: ${pause} | ${pieces.join(" | ")}]]`

interface Given extends TestBridgeOptions {
  readonly unmetered?: boolean
  /** Edits that are not eager wait for ever, as if the chat's budget were spent. */
  readonly spent?: boolean
}

/** Starts a run, and records the words of each edit of its progress. */
const watch = Effect.fnUntraced(function* (script: string, { unmetered, spent, ...options }: Given = {}) {
  const edits: Array<{ at: number; words: string; eager?: boolean | undefined; body: Content["body"] }> = []
  const record = ({ body }: Content, { eager }: EditOptions = {}) =>
    Effect.map(Clock.currentTimeMillis, (at) => {
      edits.push({ at, words: body.text.split("\n\n").slice(1, -1).join("\n\n"), eager, body })
    })
  const world = yield* startTestBridge({
    ...options,
    transport: (inner) => ({
      ...inner,
      limits: { ...inner.limits, unmetered },
      edit: (chat, id, content, priority, how) => {
        if (content.role !== "progress") return inner.edit(chat, id, content, priority)
        return spent && !how?.eager
          ? Effect.never
          : Effect.zipLeft(inner.edit(chat, id, content, priority), record(content, how))
      },
    }),
  })
  const sent = yield* world.chat.say(script)
  yield* world.agent.prompted(1)
  yield* world.chat.waitFor(/^(starting|working)/)
  const settle = Effect.promise(() => setTimeout(5))
  const pass = (millis: number, step = 100) =>
    Effect.replicateEffect(Effect.all([settle, TestClock.adjust(step), settle]), millis / step)
  return { ...world, sent, edits, pass, words: () => edits.map(({ words }) => words) }
})

it.scoped("first words come at once and rendered, later ones at the configured pace, and the answer once", () =>
  Effect.gen(function* () {
    const script = `${drip(500, "It is **very", " odd**", " a", " b", " c", " d", " e", " f")} [[say: ]]`
    const { edits, pass, replyTo, sent, chat } = yield* watch(script, {
      config: { progress: { min_render_interval: 3 } },
    })
    yield* pass(4500)
    expect(edits).toMatchObject([
      { words: "It is very", eager: true, body: { spans: [{ style: "bold", length: 4 }] } },
      { words: expect.stringMatching(/^It is very odd a b c d/), eager: false },
    ])
    expect((edits[1]?.at ?? 0) - (edits[0]?.at ?? 0)).toBe(3000)
    expect((yield* replyTo(sent, FINAL)).text).toContain("\n\nIt is very odd a b c d e f\n\n")
    yield* pass(100)
    expect((yield* chat.messages).filter(({ text, fromBot }) => fromBot && text.includes("odd"))).toHaveLength(1)
  }),
)

it.scoped("an answer that is ready at once costs no edit", () =>
  Effect.gen(function* () {
    const { edits, pass, replyTo, sent } = yield* watch(`[[sleep: 500]] ${drip(10, "Yes", ".")}`)
    yield* pass(1000)
    yield* replyTo(sent, FINAL)
    expect(edits).toEqual([])
  }),
)

it.scoped("first words do not wait behind an edit that has no budget", () =>
  Effect.gen(function* () {
    const { pass, words } = yield* watch(`${STEP} [[sleep: 3000]] ${drip(100, "Found")} [[hang]]`, { spent: true })
    yield* pass(4000, 500)
    expect(words()).toEqual(["Found\n\n✓ ls"])
  }),
)

it.scoped("with no budget to keep, each word shows, but no part of a secret", () =>
  Effect.gen(function* () {
    const pieces = ["Use", ` ${SECRET.slice(0, 9)}`, SECRET.slice(9, 20), SECRET.slice(20), " sk", "ilfully"]
    const chat = { voice_transcription_api_key: SECRET }
    const { pass, words } = yield* watch(`${drip(300, ...pieces)} [[hang]]`, { chat, unmetered: true })
    yield* pass(2000)
    const masked = `Use ${"•".repeat(SECRET.length)}`
    expect([...new Set(words())]).toEqual(["Use", masked.slice(0, 24), masked, `${masked} skilfully`])
  }),
)

it.scoped("findings stay in view, narration gives way, and what went ahead of a card leaves", () =>
  Effect.gen(function* () {
    const said = ["Looking.", "It reads twice.\nThat is why.", "Saving."].map((text) => `[[aside: ${text}]] ${STEP}`)
    const config = { progress: { max_actions: 0 } }
    const { pass, words } = yield* watch(`${said.join(" ")} [[sleep: 1000]] [[ask: Which? | A | B]]`, { config })
    yield* pass(3000, 250)
    expect(words()).toEqual(["It reads twice.\nThat is why.\n\nSaving.", ""])
  }),
)

it.scoped("of a long answer the end shows, within the chat's limits, and code stays code", () =>
  Effect.gen(function* () {
    const code = Array.from({ length: 900 }, (_, n) => `line(${n})`).join("\n")
    const { pass, edits } = yield* watch(`${STEP} ${drip(9000, `\`\`\`js\n${code}`)}`, {
      chat: { forward_coalesce_s: 0 },
    })
    yield* pass(300)
    expect(edits).toMatchObject([
      { words: expect.stringMatching(/^…\n\nline\(\d+\)\n[^…]{1500,}line\(899\)\n\n✓ ls$/) },
    ])
    expect(edits[0]?.body.spans[0]).toMatchObject({ style: "pre", language: "js" })
  }),
)
