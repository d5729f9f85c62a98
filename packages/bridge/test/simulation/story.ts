import { Unreachable } from "@untether/chat"
import { ApiError } from "@untether/telegram"
import { type FakeMessage, type Fault, makeFakeTelegram, OWNER, type UserSide } from "@untether/testkit/telegram/index"
import { Array as Arr, Duration, Effect, TestClock } from "effect"
import { GROUP, makeMachine, type Where } from "./machine.ts"
import type { Step } from "./schedule.ts"

const FAULTS: Record<Extract<Step, { kind: "fault" }>["how"], Fault> = {
  drop: "drop",
  "lose-reply": "lose-reply",
  hang: "hang",
  502: new Unreachable({ message: "Bad Gateway" }),
  429: new ApiError({ code: 429, message: "injected", retryAfter: 4 }),
  formatting: new ApiError({ code: 400, message: "Bad Request: ENTITIES_TOO_LONG" }),
}

export interface Asked {
  readonly name: string
  readonly side: UserSide
  readonly message: FakeMessage
  /** What marks each part of its answer. */
  readonly parts: ReadonlyArray<string>
  /** The Resume buttons that were tapped for it. */
  readonly resumes: Set<string | undefined>
}

export const buttonsOf = ({ reply_markup }: FakeMessage) => reply_markup?.inline_keyboard.flat() ?? []

export const isReplyTo = (message: FakeMessage) => (reply: FakeMessage) =>
  reply.reply_to_message?.message_id === message.message_id

const withButton = (side: UserSide, label: RegExp) =>
  side.fromBot().filter((message) => buttonsOf(message).some(({ text }) => label.test(text)))

const turns = (count: number) => Effect.repeatN(Effect.yieldNow(), count)

/** Plays a schedule, lets the bridge finish what it owes, and returns all that a check could want to know. */
export const playOut = Effect.fnUntraced(function* (steps: ReadonlyArray<Step>, where: Where) {
  const outlives = where !== "in the bridge"
  const telegram = yield* makeFakeTelegram()
  const general = telegram.chat(GROUP, { is_forum: true })
  const own = telegram.chat(OWNER.id)
  const doomed = yield* general.openTopic("two")
  let sides = [own, yield* general.openTopic("one"), doomed]
  const machine = yield* makeMachine(telegram, where)
  const asked: Array<Asked> = []
  const forwards: Array<{ readonly name: string; readonly side: UserSide }> = []
  /** What the bot had said in the topic that was deleted. */
  const erased: Array<FakeMessage> = []

  const ask = Effect.fnUntraced(function* (
    side: UserSide,
    step: Omit<Extract<Step, { kind: "prompt" }>, "kind" | "place">,
  ) {
    const name = `prompt${asked.length}:`
    const parts = Arr.makeBy(step.parts, (part) => `${name}${part}`)
    const answer = parts.map((part) => `**${part}** ${"word ".repeat(step.parts > 1 ? 90 : 1)}`).join("\n\n")
    const script = `[[sleep: ${step.millis}]] ${step.asks ? "[[bash: ls]]" : ""} [[say: ${answer}]]`
    const message = yield* side.send(`${step.steers ? "/steer " : ""}/app ${name} ${script}`)
    asked.push({ name, side, parts, message, resumes: new Set() })
  })

  const resume = Effect.fnUntraced(function* ({ side, message, resumes }: Asked, twice: boolean) {
    for (const offer of withButton(side, /Resume/).filter(isReplyTo(message))) {
      resumes.add(buttonsOf(offer)[0]?.callback_data)
      yield* Effect.repeatN(side.tap(structuredClone(offer), /Resume/), Number(twice))
    }
  })

  const play = Effect.fnUntraced(function* (step: Step) {
    const side = sides["place" in step ? step.place : 0] ?? own
    switch (step.kind) {
      case "prompt":
        return yield* ask(side, step)
      case "forward": {
        const name = `forward${forwards.length}:`
        forwards.push({ name, side })
        return yield* side.send(name, { forward_origin: { type: "hidden_user", sender_user_name: "A channel" } })
      }
      case "command":
        return yield* side.send(step.text)
      case "count":
        return yield* side.send("/count")
      case "tap":
        for (const message of withButton(side, step.label).slice(0, 1))
          yield* Effect.repeatN(side.tap(structuredClone(message), step.label), Number(step.twice))
        return
      case "resume":
        yield* TestClock.adjust("4 seconds")
        return yield* Effect.forEach(asked, (each) => resume(each, step.twice))
      case "delete a topic":
        sides = sides.filter((each) => each !== doomed)
        erased.push(...doomed.fromBot())
        for (const { message_id } of erased) doomed.state.messages.delete(message_id)
        return doomed.state.topics.delete(Number(doomed.address.topic))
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
      case "link":
        return yield* Effect.zipRight(turns(step.turns), machine.far?.[step.how] ?? Effect.void)
      case "restart":
        return yield* side.send("/restart")
    }
  })

  /** Lets time pass, approving whatever asks, until the bridge has dealt with all that was sent. Returns its count. */
  const settle = Effect.gen(function* () {
    const question = yield* own.send("/count show")
    for (let round = 0; round < 200; round++) {
      const answer = own.fromBot().find(isReplyTo(question))
      if (answer && (yield* machine.idle)) return answer.text
      for (const side of [...sides, general])
        for (const message of withButton(side, /Approve/)) yield* side.tap(message, /Approve/)
      // A request that went with its topic is missed only at its first reminder.
      yield* TestClock.adjust(round < 40 ? "3 seconds" : "30 seconds")
    }
    return yield* Effect.dieMessage("The bridge never came to rest.")
  })

  const story = Effect.gen(function* () {
    yield* own.send("/ping")
    yield* telegram.until(() => own.fromBot().length > 0)
    for (const step of steps) yield* Effect.zipRight(play(step), turns(5))
    if (machine.far) yield* Effect.zipRight(TestClock.adjust("5 seconds"), machine.far.mend)
    yield* settle
    machine.killAtCall(undefined)
    telegram.inject(() => undefined)
    // Forwards that were kept go with the next prompt.
    for (const side of sides.filter((each) => forwards.some((forward) => forward.side === each)))
      yield* ask(side, { millis: 0, asks: false, steers: false, parts: 1 })
    const tally = yield* settle
    yield* TestClock.adjust("1 minute")
    return tally
  })
  const tally = yield* Effect.raceFirst(story, machine.failure)

  const said = [...erased, ...[...sides, general].flatMap((side) => side.fromBot())]
  return {
    /** It took long enough for a kept forward to lapse. */
    slow: (yield* TestClock.currentTimeMillis) > Duration.toMillis("10 minutes"),
    ...{ steps, outlives, asked, forwards, tally, erased, general },
    said: said.sort((a, b) => a.message_id - b.message_id),
    deleted: sides.includes(doomed) ? undefined : doomed,
    turns: machine.agent.turns.map(({ prompt }) => prompt.text),
    restarts: machine.starts.slice(1),
    calls: telegram.calls,
  }
})
export type Story = Effect.Effect.Success<ReturnType<typeof playOut>>
