import { expect, it } from "@effect/vitest"
import type { FakeMessage } from "@untether/testkit/telegram/index"
import { FINAL } from "@untether/testkit/test-bridge"
import { Array as Arr, Console, Effect, Logger, LogLevel, TestContext } from "effect"
import type { Where } from "./machine.ts"
import { type Step, schedules } from "./schedule.ts"
import { type Asked, buttonsOf, isReplyTo, playOut, type Story } from "./story.ts"

const SEED = Number(process.env.SIMULATION_SEED ?? 1)
const SCHEDULES = 300
const BATCH = 50
const FLOOD_WINDOW = 61_000

/** Where a send may or may not have arrived, it is repeated. */
const wasCertain = ({ restarts, steps }: Story) =>
  restarts.length === 0 && !steps.some((step) => step.kind === "fault" && step.how === "lose-reply")

/** The outcome that a message tells, if it is a prompt's last: the one with the footer. */
const outcomeOf = ({ text = "" }: FakeMessage) =>
  /Added to the running turn|The turn ended early/.test(text)
    ? "steered"
    : (text.includes("🏷") && FINAL.exec(text)?.[1]) || []

const outcomesOf = ({ said }: Story, { message }: Asked) => said.filter(isReplyTo(message)).flatMap(outcomeOf)

const eachPromptEndsOnce = (story: Story) => {
  const { steps, asked, deleted, restarts, outlives, general } = story
  const possible = ["done", "steered"]
  if (steps.some((step) => step.kind === "command" || (step.kind === "tap" && step.label.test("cancel"))))
    possible.push("cancelled")
  if (restarts.length > 0 && !outlives) possible.push("interrupted")
  let unanswered = 0
  for (const each of asked) {
    const outcomes = outcomesOf(story, each)
    const owed = 1 + each.resumes.size
    expect(possible, each.name).toEqual(expect.arrayContaining(outcomes))
    expect((wasCertain(story) ? outcomes : Arr.dedupe(outcomes)).length, each.name).toBeLessThanOrEqual(owed)
    if (each.side === deleted) unanswered += Math.max(0, owed - outcomes.length)
    else expect(outcomes.length, each.name).toBeGreaterThanOrEqual(owed)
  }
  expect(general.fromBot().flatMap(outcomeOf).length).toBeGreaterThanOrEqual(unanswered)
}

/** A forward starts a prompt again, with more in it. */
const nothingRunsAgainUnasked = ({ asked, turns }: Story) => {
  const resumed = turns.filter((text) => text.startsWith("You were interrupted"))
  const repeats = asked.map(({ name, resumes }) => {
    const own = turns.filter((text) => text.startsWith(name))
    expect(own.length - Arr.dedupe(own).length, name).toBeLessThanOrEqual(resumes.size)
    return resumes.size
  })
  expect(resumed.length).toBeLessThanOrEqual(repeats.reduce((sum, count) => sum + count, 0))
}

const answersAreWhole = (story: Story) => {
  const marks = story.said.flatMap(({ text = "" }) => (FINAL.test(text) && text.match(/prompt\d+:\d/g)) || [])
  const steering = story.steps.some((step) =>
    step.kind === "prompt" ? step.steers : step.kind === "tap" && step.label.test("Steer now"),
  )
  for (const each of story.asked) {
    const parts = marks.filter((mark) => mark.startsWith(each.name))
    // A steer takes over the script of the turn that it joins.
    const due = parts.length > 0 || (!steering && outcomesOf(story, each)[0] === "done")
    if (due) expect(wasCertain(story) ? parts : Arr.dedupeAdjacent(parts)).toEqual(each.parts)
  }
}

const forwardsGoWithOnePrompt = (story: Story) => {
  for (const { name, side } of story.forwards) {
    const carriers = story.turns.filter((text) => text.includes(name))
    for (const text of carriers) expect(text.split(name), name).toHaveLength(2)
    const allRan = story.asked.every(
      (each) => each.side !== side || /done|steered/.test(outcomesOf(story, each)[0] ?? ""),
    )
    const prompts = Arr.dedupe(carriers.map((text) => text.split(":")[0]))
    expect(allRan && side !== story.deleted && !story.slow ? [1] : [0, 1], name).toContain(prompts.length)
  }
}

const nothingLiveIsLeft = ({ said, erased }: Story) => {
  const isLive = (message: FakeMessage) =>
    /^(queued|starting|working|waiting) · /.test(message.text ?? "") ||
    buttonsOf(message).some(({ text }) => /Approve|cancel|Steer now/.test(text))
  expect(said.filter((message) => isLive(message) && !erased.includes(message)).map(({ text }) => text)).toEqual([])
}

/** A new process cannot know what the last one had just sent. */
const nothingFloods = ({ calls, restarts }: Story) => {
  const flooded = calls.filter(({ error }) => error?._tag === "ApiError" && /Too Many/.test(error.message))
  expect(flooded.filter(({ at }) => !restarts.some((start) => at >= start && at < start + FLOOD_WINDOW))).toEqual([])
}

const simulate = (steps: ReadonlyArray<Step>, where: Where) =>
  Effect.map(playOut(steps, where), (story) => {
    expect(story.tally).toBe(`counted ${steps.filter(({ kind }) => kind === "count").length}`)
    eachPromptEndsOnce(story)
    nothingRunsAgainUnasked(story)
    answersAreWhole(story)
    forwardsGoWithOnePrompt(story)
    nothingFloods(story)
    if (wasCertain(story)) nothingLiveIsLeft(story)
  })

const batches: ReadonlyArray<{ batch: ReadonlyArray<Step>[]; where: Where }> = [
  ...Arr.chunksOf(schedules(SEED, SCHEDULES), BATCH).map((batch, index) => ({
    batch,
    where: index % 3 === 2 ? ("in the bridge" as const) : ("beside the bridge" as const),
  })),
  ...Arr.chunksOf(schedules(SEED, SCHEDULES / 3, true), BATCH).map((batch) => ({
    batch,
    where: "on another machine" as const,
  })),
]

it.live.each(batches.map((batch, index) => ({ ...batch, index })))(
  "nothing is lost, repeated or flooded in random schedules: batch $index, worker $where",
  ({ batch, where }) =>
    Effect.forEach(
      batch,
      (steps) =>
        simulate(steps, where).pipe(
          Effect.scoped,
          Effect.provide(TestContext.TestContext),
          Logger.withMinimumLogLevel(LogLevel.None),
          Effect.tapDefect(() =>
            Console.error(JSON.stringify(steps, (_, value) => (value instanceof RegExp ? value.source : value))),
          ),
        ),
      { concurrency: "unbounded" },
    ),
  120_000,
)
