import { type Agent, APPROVE, FINAL, makeStage, runToEnd } from "@untether/testkit/live/index"
import { Clock, Effect, Record } from "effect"
import { median } from "./report.ts"

/** Lets Telegram's flood window empty, so that pacing is no excuse. */
const PAUSE = "3200 millis"

/**
 * What the bridge adds to a turn of a real agent CLI, with an instant model and Telegram on loopback.
 *
 * - `feedback`: from a message to the bot's first reply.
 * - `new` and `follow`: from a message to the model being asked, in a new session and in a running one.
 * - `answer`: from the model finishing to the answer reaching Telegram.
 * - `tap`: from a tap on Approve to the model being asked again.
 * - `cold`: from spawning the agent's own one-shot CLI to the model being asked, as when typed in a terminal.
 * - `ready`: from spawning the bridge to its first long poll. `rss`: its own memory after the turns, in MB.
 */
export const latency = Effect.fnUntraced(function* (agent: Agent, rounds: number) {
  const { owner, model, telegram, place, start } = yield* makeStage({ agent, permissions: "ask" })
  const samples: Record<"feedback" | "new" | "follow" | "answer" | "tap" | "cold" | "ready", Array<number>> = {
    ...{ feedback: [], new: [], follow: [], answer: [] },
    ...{ tap: [], cold: [], ready: [] },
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

  const approval = Effect.fnUntraced(function* (file: string) {
    const sent = yield* Effect.delay(owner.send(`[[bash: touch ${file}]]`), PAUSE)
    const request = yield* owner.offered(APPROVE, sent)
    if (FINAL.test(request.text)) return
    const since = yield* Effect.delay(Clock.currentTimeMillis, "1 second")
    yield* owner.tap(request, APPROVE)
    yield* owner.sees(FINAL, sent)
    samples.tap.push((yield* firstSince(model.turns, since)).at - since)
  })

  let bridge = yield* start
  yield* owner.ask("warm the caches")
  for (let round = 0; round < rounds; round++) {
    yield* Effect.delay(owner.command("/new"), "1 second")
    yield* turn("new")
    yield* turn("follow")
    yield* approval(`file${round}`)
  }
  const [own] = yield* Effect.delay(bridge.family, PAUSE)
  for (let round = 0; round < rounds; round++) {
    yield* bridge.stop()
    const since = yield* Clock.currentTimeMillis
    yield* runToEnd(agent.id, agent.oneShot("hello"), place)
    samples.cold.push((yield* firstSince(model.turns, since)).at - since)
    bridge = yield* Effect.delay(start, "1 second")
    samples.ready.push(bridge.readyMs)
  }
  return [{ engine: agent.id, ...Record.map(samples, median), rss: own?.rssMb }]
}, Effect.scoped)
