import { expect, it } from "@effect/vitest"
import { assertLawful } from "@untether/testkit/contract"
import { Effect, FastCheck as fc, Stream } from "effect"
import { failure, lawful, type RunEvent } from "../src/index.ts"
import { approval, events } from "./helpers.ts"

let count = 0
const say = (text: string) => events.finish(`text-${++count}`, { kind: "text", text })
const step = () => events.finish(`step-${++count}`, { kind: "command", command: "ls" })
const endOf = (...given: ReadonlyArray<RunEvent>) =>
  assertLawful(Effect.runSync(Stream.runCollect(lawful("test", Stream.fromIterable(given)))))

const FINDINGS = "1. The job reads its table twice.\n2. It keeps the older copy."

it("what is said before a tool call is in the answer, and narration only in the messages", () => {
  const end = endOf(say("Looking."), step(), say(FINDINGS), step(), say("Saved."), events.done({ answer: "Saved." }))
  expect(end.answer).toBe(`${FINDINGS}\n\nSaved.`)
  expect(end.messages).toEqual([{ text: "Looking.", narration: true }, { text: FINDINGS }, { text: "Saved." }])
})

it.each([
  ["a long line", "word ".repeat(60).trim(), step()],
  ["a long line of Chinese", "这".repeat(90), step()],
  ["a question", "Is that the right table?", step()],
  ["the lead-in to a question", "There are two ways.", events.begin("q", { kind: "question", questions: [] })],
  ["an answer that a hook sends back", "It is 42.", events.finish("n", { kind: "notice", text: "Go on" })],
])("%s is no narration", (_, text, next) =>
  expect(endOf(say(text), next, step(), say("Done."), events.done()).answer).toBe(`${text}\n\nDone.`),
)

it("a line before an approval is narration, but not one before the end of an earlier step", () => {
  const build = { kind: "command", command: "make" } as const
  const given = [
    events.begin("b", build),
    say("One."),
    events.finish("b", build),
    say("Two."),
    events.begin("a", approval),
  ]
  expect(endOf(...given, say("Three."), events.done()).answer).toBe("One.\n\nThree.")
})

it.each([
  ["an error", [events.failed(failure("No"))]],
  ["a cancel", [events.cancelled()]],
  ["a process that died", []],
])("%s keeps what was said, a half-written message included", (_, end) => {
  const draft = events.update("draft", { kind: "text", text: "So the fix" })
  expect(endOf(say(FINDINGS), step(), draft, ...end).answer).toBe(`${FINDINGS}\n\nSo the fix`)
})

it("the last words are the answer, even if a step follows them", () =>
  expect(endOf(say("It is 42."), step(), events.done()).messages).toEqual([{ text: "It is 42." }]))

it("nothing is said twice: not a repeat, a reply that was tried again, or a text that was taken back", () => {
  const summary = ["Summary", ""].map((text) => events.finish("summary", { kind: "text", text }))
  const end = endOf(say("The bug"), say("The bug is fixed."), ...summary, say("Bye."), say("Bye.\n"), events.done())
  expect(end.answer).toBe("The bug is fixed.\n\nBye.")
})

it("a short answer is not taken for the start of the next", () =>
  expect(endOf(say("4"), say("42"), events.done()).answer).toBe("4\n\n42"))

it.each([
  ["joins its messages", "One.\nTwo.", "One.\n\nTwo."],
  ["adds to its last", "Two.\n\nThree.", "Two.\n\nThree."],
  ["only ends like one", "NotTwo.", "Two.\n\nNotTwo."],
  ["is indented code", "    a\n    b\n", "Two.\n\n    a\n    b"],
])("an engine's own answer that %s is said once", (_, answer, expected) =>
  expect(endOf(say("One."), step(), say("Two."), events.done({ answer })).answer).toBe(expected),
)

it.prop(
  "every message arrives once and in order, whichever steps lie between",
  [fc.array(fc.tuple(fc.string(), fc.boolean()), { minLength: 1 })],
  ([script]) => {
    const texts = script.map(([text], at) => `${at}:${text}.`)
    const given = texts.flatMap((text, at) => (script[at]?.[1] ? [say(text), step()] : [say(text)]))
    expect(endOf(...given, events.done({ answer: texts.at(-1) })).messages?.map(({ text }) => text)).toEqual(texts)
  },
  { fastCheck: { seed: 1, numRuns: 100 } },
)
