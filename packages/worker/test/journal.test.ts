import { expect, it } from "@effect/vitest"
import { eventsOf, STEP_OUTPUT, textIn } from "@untether/core"
import { type JournalEntry, makeTextJoiner } from "@untether/machine"
import { Effect, Fiber, Stream, TestClock } from "effect"
import { Journal } from "../src/turns/journal.ts"

const { update, finish, done } = eventsOf("any")

it("a journal keeps every step, and the output of only the latest", () => {
  const journal = new Journal()
  const detail = { kind: "command", command: "ls", output: "x".repeat(1948) } as const
  for (let n = 0; n < 5000; n++) for (const phase of [update, finish]) journal.append(phase(`step-${n}`, detail))
  const held = journal.entries.map(
    ({ event }) => event._tag === "Action" && "output" in event.detail && event.detail.output,
  )
  expect([held.length, held.indexOf(detail.output)]).toEqual([5000, 5000 - STEP_OUTPUT.run / 2000])
})

/** Appends a message's drafts, this far apart, and gives what a reader was sent. */
const readWhileWritten = Effect.fnUntraced(function* (
  drafts: ReadonlyArray<string>,
  pause: number,
  widestGap?: number,
) {
  const journal = new Journal()
  const reader = yield* Effect.fork(Stream.runCollect(journal.after(0, widestGap)))
  for (const text of drafts) {
    journal.append(update("a", { kind: "text", text }))
    yield* TestClock.adjust(pause)
  }
  journal.append(finish("a", { kind: "text", text: drafts.at(-1) ?? "" }))
  journal.append(done())
  const sent = yield* Fiber.join(reader)
  const texts = (entries: Iterable<JournalEntry>) => [...entries].flatMap(({ event }) => textIn(event) ?? [])
  const whole = Array.from(sent, makeTextJoiner())
  return { journal, sent: texts(sent), whole: texts(whole) }
})

it.effect("a message crosses once, in few events, and is kept once", () =>
  Effect.gen(function* () {
    const drafts = Array.from({ length: 40 }, (_, n) => "word ".repeat(n + 1))
    const { journal, sent, whole } = yield* readWhileWritten(drafts, 10)
    expect([sent[0], sent.join(""), whole.at(-1)]).toEqual(["word ", drafts.at(-1), drafts.at(-1)])
    expect(sent.length).toBeLessThanOrEqual(12)
    const [again] = yield* Stream.runCollect(journal.after(5))
    expect([journal.entries.length, again && textIn(again.event)]).toEqual([2, drafts.at(-1)])
  }),
)

it.effect("a reader that redraws seldom gets the first words as promptly, and the rest in fewer drafts", () =>
  Effect.gen(function* () {
    const drafts = Array.from({ length: 50 }, (_, n) => "w".repeat(n + 1))
    const { sent } = yield* readWhileWritten(drafts, 20, 240)
    expect(sent.map(({ length }) => length)).toEqual([1, 1, 4, 8, 12, 12, 12, 0])
  }),
)

it.effect("a message that is rewritten, or was cut inside a character, is sent whole", () =>
  Effect.gen(function* () {
    const drafts = ["One", "Two", "Two \ud83d", "Two 😀", "Two 😀!"]
    const { sent, whole } = yield* readWhileWritten(drafts, 100)
    expect(sent).toEqual(["One", "Two", " \ud83d", "Two 😀", "!", ""])
    expect(whole).toEqual([...drafts, "Two 😀!"])
  }),
)
