import { expect, it } from "@effect/vitest"
import { ApiError } from "@untether/telegram"
import { type FakeMessage, type Fault, makeFakeTelegram, OWNER, type UserSide } from "@untether/testkit/telegram/index"
import { FINAL } from "@untether/testkit/test-bridge"
import { Array as Arr, Console, Effect, Logger, LogLevel, TestClock, TestContext } from "effect"
import { Unreachable } from "../../src/transport/transport.ts"
import { GROUP, makeMachine } from "./machine.ts"
import { type Step, schedules } from "./schedule.ts"

const SEED = Number(process.env.SIMULATION_SEED ?? 1)
const SCHEDULES = 300
const BATCH = 25
const FLOOD_WINDOW = 61_000

const FAULTS: Record<Extract<Step, { kind: "fault" }>["how"], Fault> = {
  drop: "drop",
  "lose-reply": "lose-reply",
  hang: "hang",
  502: new Unreachable({ message: "Bad Gateway" }),
  429: new ApiError({ code: 429, message: "injected", retryAfter: 4 }),
  formatting: new ApiError({ code: 400, message: "Bad Request: ENTITIES_TOO_LONG" }),
}

interface Asked {
  readonly name: string
  readonly side: UserSide
  readonly message: FakeMessage
  readonly parts: ReadonlyArray<string>
}

const repliesTo = ({ side, message }: Pick<Asked, "side" | "message">) =>
  side
    .fromBot()
    .flatMap(({ reply_to_message: parent, text = "" }) => (parent?.message_id === message.message_id ? [text] : []))

/** A run's last message is the one with its footer. */
const hasEnded = (asked: Asked) => repliesTo(asked).some((text) => FINAL.test(text) && text.includes("🏷"))

const withButton = (side: UserSide, label: RegExp) =>
  side.fromBot().filter(({ reply_markup }) => reply_markup?.inline_keyboard.flat().some(({ text }) => label.test(text)))

const simulate = Effect.fnUntraced(function* (steps: ReadonlyArray<Step>) {
  const telegram = yield* makeFakeTelegram()
  const forum = telegram.chat(GROUP, { is_forum: true })
  const own = telegram.chat(OWNER.id)
  const sides = [own, yield* forum.openTopic("one"), yield* forum.openTopic("two")]
  const machine = yield* makeMachine(telegram)
  const asked: Array<Asked> = []
  const turns = (count: number) => Effect.repeatN(Effect.yieldNow(), count)

  const play = Effect.fnUntraced(function* (step: Step) {
    const side = sides["place" in step ? step.place : 0] ?? own
    switch (step.kind) {
      case "prompt": {
        const name = `prompt${asked.length}:`
        const parts = Arr.makeBy(step.parts, (part) => `${name}${part}`)
        const answer = parts.map((part) => `**${part}** ${"word ".repeat(step.parts > 1 ? 400 : 1)}`).join("\n\n")
        const script = `[[sleep: ${step.millis}]] ${step.asks ? "[[bash: ls]]" : ""} [[say: ${answer}]]`
        return void asked.push({ name, side, parts, message: yield* side.send(`/app ${name} ${script}`) })
      }
      case "count":
        return yield* side.send("/count")
      case "tap":
        for (const message of withButton(side, step.label).slice(0, 1))
          yield* Effect.repeatN(side.tap(message, step.label), Number(step.twice))
        return
      case "wait":
        return yield* TestClock.adjust(step.millis)
      case "fault": {
        let seen = 0
        return telegram.inject(({ params }) => {
          const formatted = Array.isArray(params.entities) && params.entities.length > 0
          const hit = ++seen > step.after && seen <= step.after + step.calls
          return hit && (step.how !== "formatting" || formatted) ? FAULTS[step.how] : undefined
        })
      }
      case "kill at a call":
        return machine.killAtCall(step)
      case "kill soon":
        return yield* Effect.zipRight(turns(step.turns), machine.kill)
      case "restart":
        return yield* side.send("/restart")
    }
  })

  /** Lets time pass, approving whatever asks, until the condition holds. */
  const settle = Effect.fnUntraced(function* (done: () => boolean) {
    for (let round = 0; round < 600 && !done(); round++) {
      for (const side of sides) for (const message of withButton(side, /Approve/)) yield* side.tap(message, /Approve/)
      yield* TestClock.adjust("3 seconds")
    }
  })

  const story = Effect.gen(function* () {
    yield* own.send("/ping")
    yield* telegram.until(() => own.fromBot().length > 0)
    for (const step of steps) yield* Effect.zipRight(play(step), turns(5))
    yield* settle(() => asked.every(hasEnded))
    machine.killAtCall(undefined)
    telegram.inject(() => undefined)
    yield* TestClock.adjust("2 seconds")
    const tally = { side: own, message: yield* own.send("/count show") }
    yield* settle(() => repliesTo(tally).length > 0)
    return repliesTo(tally)[0]
  })
  const tally = yield* Effect.raceFirst(story, machine.failure)

  // Where a send may or may not have arrived, it is repeated.
  const certain =
    machine.starts.length === 1 && !steps.some((step) => step.kind === "fault" && step.how === "lose-reply")
  expect(tally).toBe(`counted ${steps.filter(({ kind }) => kind === "count").length}`)
  for (const each of asked) {
    const finals = repliesTo(each).filter((text) => FINAL.test(text))
    const outcomes = Arr.dedupe(finals.map((text) => FINAL.exec(text)?.[1]))
    const runs = machine.agent.turns.filter(({ prompt }) => prompt.text.startsWith(each.name)).length
    expect(outcomes, each.name).toEqual([
      expect.stringMatching(machine.starts.length > 1 ? /done|cancelled|interrupted/ : /done|cancelled/),
    ])
    expect(runs, each.name).toBeLessThanOrEqual(1)
    if (outcomes[0] !== "done") continue
    const parts = finals.flatMap((text) => text.match(/prompt\d+:\d/g) ?? [])
    expect([runs, certain ? parts : Arr.dedupeAdjacent(parts)]).toEqual([1, each.parts])
  }

  // A new process cannot know what the last one had just sent.
  const flooded = telegram.calls.filter(({ error }) => error?._tag === "ApiError" && /Too Many/.test(error.message))
  expect(
    flooded.filter(({ at }) => !machine.starts.slice(1).some((start) => at >= start && at < start + FLOOD_WINDOW)),
  ).toEqual([])
})

const batches = Arr.chunksOf(schedules(SEED, SCHEDULES), BATCH)

it.live.each(batches.map((batch, index) => ({ batch, index })))(
  "nothing is lost, repeated or flooded in random schedules: batch $index",
  ({ batch }) =>
    Effect.forEach(
      batch,
      (steps) =>
        simulate(steps).pipe(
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
