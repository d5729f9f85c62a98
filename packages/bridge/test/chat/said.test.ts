import { setTimeout } from "node:timers/promises"
import { describe, expect, it } from "@effect/vitest"
import { AgentMessage } from "@untether/core"
import type { ChatMessage } from "@untether/local/memory-chat"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import { saidStore } from "../../src/runs/state/said-store.ts"
import { RunStore } from "../../src/runs/state/store.ts"
import { collection } from "../../src/store/collection.ts"
import { History } from "../../src/store/history.ts"

const FINDINGS = "The job reads its table twice.\nIt keeps the older copy."
const STEP = '[[action: {"kind":"command","command":"ls"} ]]'

const begin = Effect.fnUntraced(function* (options?: TestBridgeOptions) {
  const world = yield* startTestBridge(options)
  const fromBot = (sent: ChatMessage) =>
    Effect.map(world.chat.messages, (all) =>
      all.filter(({ replyTo, text }) => replyTo === sent.id && !/^(queued|starting|working|waiting)/.test(text)),
    )
  const store = yield* world.bridge.use(saidStore)
  const runs = yield* world.bridge.use(RunStore)
  /** Waits until the turn under way has a message in the store. */
  const stored = Effect.gen(function* () {
    yield* Effect.promise(() => setTimeout(5))
    return yield* store.get((yield* runs.all)[0]?.turn?.id ?? "")
  }).pipe(Effect.repeat({ until: (messages) => messages.length > 0 }))
  return { ...world, fromBot, stored }
})

const folded = ({ text, spans }: ChatMessage) =>
  spans.flatMap(({ style, offset, length }) => (style === "collapsed" ? [text.slice(offset, offset + length)] : []))

describe("what the agent says on the way", () => {
  it.scoped("arrives in order in one message, narration folded, and is kept in the history", () =>
    Effect.gen(function* () {
      const { ask, bridge } = yield* begin()
      const script = ["Looking.", "Now the `job`.", FINDINGS, "Saving."].map((text) => `[[aside: ${text}]] ${STEP}`)
      const final = yield* ask(`${script.join(" ")} [[say: Saved a note.]]`)
      expect(final.text).toContain(`Looking.\nNow the job.\n\n${FINDINGS}\n\nSaving.\n\nSaved a note.`)
      expect(folded(final)).toEqual(["Looking.\nNow the job.", "Saving."])
      const past = yield* (yield* bridge.use(History)).latest(final)
      expect(past?.answer).toBe(`Looking.\n\nNow the \`job\`.\n\n${FINDINGS}\n\nSaving.\n\nSaved a note.`)
    }),
  )

  it.scoped("comes silently before the card that it leads up to, and not again after a restart", () =>
    Effect.gen(function* () {
      const { chat, bridge, start, offers, replyTo, fromBot } = yield* begin({ outlives: true })
      const sent = yield* chat.say(`[[aside: ${FINDINGS}]] [[ask: Which copy? | Old | New]] [[say: Kept it.]]`)
      yield* offers(/New/)
      yield* bridge.crash
      yield* start
      yield* chat.say("New")
      yield* replyTo(sent, FINAL)
      const said = yield* fromBot(sent)
      expect(said.filter(({ text }) => text.includes("older copy"))).toEqual([said[0]])
      expect(said[0]).toMatchObject({ text: FINDINGS, silent: true })
      expect(said.at(-1)?.text).toContain("Kept it.")
    }),
  )

  it.scoped("waits for the last message if it only announces what is to be approved", () =>
    Effect.gen(function* () {
      const { chat, offers, replyTo, fromBot } = yield* begin()
      const sent = yield* chat.say("[[aside: Building it.]] [[bash: make]]")
      yield* chat.tap(yield* offers(/Approve/), /Approve/)
      expect(folded(yield* replyTo(sent, FINAL))).toEqual(["Building it."])
      expect(yield* fromBot(sent)).toHaveLength(2)
    }),
  )

  it.scoped("is not said beside a plan that repeats it, on either kind of engine", () =>
    Effect.gen(function* () {
      const { engine } = scriptedEngine("planless", { capabilities: { plans: false } })
      const { chat, replyTo, fromBot } = yield* begin({ engines: [engine], config: { permissions: "plan-auto" } })
      const aside = `[[aside: ${FINDINGS}]]`
      for (const prompt of [`${aside} [[plan: ${FINDINGS}]]`, `/planless ${aside} [[say: Then rename it.]]`]) {
        const sent = yield* chat.say(prompt)
        yield* replyTo(sent, FINAL)
        const said = yield* fromBot(sent)
        expect(said.map(({ text }) => text.includes("older copy"))).toEqual([true, false])
      }
    }),
  )

  it.scoped("outlasts an error, a turn that is tried again, and a cancel", () =>
    Effect.gen(function* () {
      const { chat, ask, replyTo, stored } = yield* begin()
      const aside = `[[aside: ${FINDINGS}]] ${STEP}`
      expect((yield* ask(`${aside} [[fail: other]]`)).text).toMatch(/^error[\s\S]*older copy[\s\S]*says other/)
      expect((yield* ask(`${aside} [[fail: cut-off]]`)).text).toMatch(/^done[\s\S]*older copy\.\n\nok/)
      const sent = yield* chat.say(`${aside} [[hang]]`)
      yield* stored
      yield* chat.say("/cancel")
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^cancelled[\s\S]*older copy/)
    }),
  )

  it.scoped.each([
    [true, /^done[\s\S]*older copy\.\n\nSaved/],
    [false, /^interrupted[\s\S]*older copy/],
  ] as const)("outlasts a crash (the worker goes on: %s)", ([outlives, expected]) =>
    Effect.gen(function* () {
      const { chat, bridge, start, replyTo, stored } = yield* begin({ outlives })
      const sent = yield* chat.say(`[[aside: ${FINDINGS}]] ${STEP} [[sleep: 5000]] [[say: Saved.]]`)
      yield* stored
      yield* bridge.crash
      const next = yield* start
      yield* TestClock.adjust("10 seconds")
      expect((yield* replyTo(sent, FINAL)).text).toMatch(expected)
      expect(yield* Effect.flatMap(next.use(collection("said", AgentMessage)), (rows) => rows.list())).toEqual([])
    }),
  )

  it.scoped("outlasts a crash of both processes when nothing has followed it yet", () =>
    Effect.gen(function* () {
      const { chat, bridge, start, replyTo, stored } = yield* begin()
      const sent = yield* chat.say(`[[aside: ${FINDINGS}]] [[sleep: 3600000]]`)
      const tick = Effect.zipRight(
        Effect.promise(() => setTimeout(20)),
        TestClock.adjust("1 second"),
      )
      yield* Effect.raceFirst(stored, Effect.forever(tick))
      yield* bridge.crash
      yield* start
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^interrupted(?=[\s\S]*worker ended)[\s\S]*older copy/)
    }),
  )

  it.scoped("does not bury the answer: a long run's narration is a file, and trimming spares the end", () =>
    Effect.gen(function* () {
      const many = Array.from({ length: 40 }, (_, at) => `[[aside: ${at} ${"step ".repeat(40)}]] ${STEP}`).join("")
      const answer = Effect.fnUntraced(function* (options?: TestBridgeOptions) {
        const { chat, replyTo } = yield* begin(options)
        const sent = yield* chat.say(`${many} [[say: The end.]]`)
        // So long a prompt waits for the rest of a paste.
        const final = yield* Effect.raceFirst(replyTo(sent, FINAL), Effect.forever(TestClock.adjust("1 second")))
        return { chat, text: final.text }
      })
      const split = yield* answer()
      expect(split.text).toMatch(/^done.*\n\nThe end\./)
      yield* split.chat.waitFor(({ files }) => files[0]?.name === "steps.md")
      expect((yield* answer({ chat: { message_overflow: "trim" } })).text).toMatch(/…\n\n\d+ step[\s\S]*The end\./)
    }),
  )
})
