import { dirname } from "node:path"
import { type Agent, APPROVE, BRIDGE, FINAL, makeStage, runToEnd } from "@untether/testkit/live/index"
import { Clock, Effect, Number as Num, Record } from "effect"
import { median } from "./report.ts"
import { fillRepository } from "./repository.ts"

/** Lets Telegram's flood window empty, so that pacing is no excuse. */
const PAUSE = "3200 millis"

type Figure = "feedback" | "new" | "follow" | "words" | "answer" | "tap" | "cold" | "run" | "ready"

/**
 * What the bridge adds to a turn of a real agent CLI, with an instant model and Telegram on loopback.
 *
 * - `feedback`: from a message to the bot's first reply.
 * - `new` and `follow`: from a message to the model being asked, in a new session and in a running one.
 * - `words`: from the model giving the first word of a slow answer to that word reaching Telegram.
 * - `answer`: from the model finishing to the answer reaching Telegram.
 * - `tap`: from a tap on Approve to the model being asked again.
 * - `cold`: from spawning the agent's own one-shot CLI to the model being asked, as when typed in a terminal.
 * - `run`: the same for `untether run`.
 * - `ready`: from spawning the bridge to its first long poll.
 * - `rss`: the memory of the bridge and its worker together after the turns, in MB.
 */
export const latency = Effect.fnUntraced(function* (agent: Agent, rounds: number, files: number) {
  const { owner, model, telegram, place, start } = yield* makeStage({ agent, permissions: "ask" })
  const samples: Record<Figure, Array<number>> = {
    ...{ feedback: [], new: [], follow: [], words: [], answer: [] },
    ...{ tap: [], cold: [], run: [], ready: [] },
  }
  const firstSince = <A extends { readonly at: number }>(all: ReadonlyArray<A>, since: number) =>
    Effect.fromNullable(all.find(({ at }) => at >= since))

  const turn = Effect.fnUntraced(function* (kind: "new" | "follow") {
    const since = yield* Effect.delay(Clock.currentTimeMillis, PAUSE)
    const final = yield* owner.ask("[[sleep: 1500]]")
    const asked = yield* firstSince(model.turns, since)
    const sends = telegram.calls.filter(({ method }) => method === "sendMessage")
    samples.feedback.push((yield* firstSince(sends, since)).at - since)
    samples[kind].push(asked.at - since)
    samples.answer.push(final.at - (yield* Effect.fromNullable(asked.doneAt)))
  })

  const slowAnswer = Effect.gen(function* () {
    const since = yield* Effect.delay(Clock.currentTimeMillis, PAUSE)
    // Encoded, so that a message that quotes the prompt does not count.
    yield* owner.ask(`[[sleep: 500]] [[drip: 100]] [[say64: ${btoa("heron ".repeat(30))}]]`)
    const said = (yield* firstSince(model.turns, since)).sent.filter(({ chunk }) => chunk.includes("heron"))
    const shown = telegram.calls.filter(({ params, error }) => !error && String(params.text).includes("heron"))
    samples.words.push((yield* firstSince(shown, since)).at - (yield* firstSince(said, since)).at)
  })

  const fromTerminal = Effect.fnUntraced(function* (
    kind: "cold" | "run",
    command: string,
    args: ReadonlyArray<string>,
  ) {
    const since = yield* Effect.delay(Clock.currentTimeMillis, "500 millis")
    yield* runToEnd(command, args, place)
    samples[kind].push((yield* firstSince(model.turns, since)).at - since)
  })

  const approval = Effect.fnUntraced(function* (file: string) {
    const sent = yield* Effect.delay(owner.send(`[[bash: touch ${file}]]`), PAUSE)
    const request = yield* owner.offered(APPROVE, sent)
    if (FINAL.test(request.text)) return
    const since = yield* Effect.delay(Clock.currentTimeMillis, "1 second")
    yield* owner.tap(request, APPROVE)
    yield* owner.sees(FINAL, sent)
    samples.tap.push((yield* firstSince(model.turns, since)).at - since)
  })

  yield* fillRepository(place, files)
  let bridge = yield* start
  yield* owner.ask("warm the caches")
  for (let round = 0; round < rounds; round++) {
    yield* Effect.delay(owner.command("/new"), "1 second")
    yield* turn("new")
    yield* turn("follow")
    yield* slowAnswer
    yield* approval(`file${round}`)
  }
  const own = (yield* Effect.delay(bridge.family, PAUSE)).filter(({ command }) => command.includes(dirname(BRIDGE)))
  for (let round = 0; round < rounds; round++) {
    yield* bridge.stop()
    yield* fromTerminal("cold", agent.id, agent.oneShot("hello"))
    yield* fromTerminal("run", process.execPath, [BRIDGE, "run", "hello"])
    bridge = yield* Effect.delay(start, "1 second")
    samples.ready.push(bridge.readyMs)
  }
  return [{ engine: agent.id, ...Record.map(samples, median), rss: Num.sumAll(own.map(({ rssMb }) => rssMb)) }]
}, Effect.scoped)
