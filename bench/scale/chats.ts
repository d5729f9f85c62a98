import { Clock, Effect } from "effect"
import { atBothSizes, type Benchmark, median } from "../report.ts"
import { finishedAt, makeScaleStage } from "./stage.ts"

const WORK_SECONDS = 10

/** Time for an answer to cross the bridge. An edit sent within it cannot have known of the answer. */
const IN_TRANSIT_MS = 250

const atOnce = Effect.fnUntraced(function* (count: number) {
  const { start, guests, telegram, floodRefusals, vitals } = yield* makeScaleStage(count)
  yield* start
  const since = yield* Clock.currentTimeMillis
  const finals = yield* Effect.forEach(guests, (guest) => guest.ask(`[[work: ${WORK_SECONDS}]]`), {
    concurrency: "unbounded",
  })
  const writes = telegram.calls.filter(({ params }) => params.text !== undefined)
  const chats = finals.map((final) => {
    const own = writes.filter(({ params }) => Number(params.chat_id) === final.chat.id)
    const ended = finishedAt(final)
    // Its own window may have been what held it, if the chat had been written to in the last three seconds.
    const due = Math.max(ended + IN_TRANSIT_MS, (own.filter(({ at }) => at < final.at).at(-3)?.at ?? 0) + 3100)
    return {
      feedback: (own[0]?.at ?? Number.NaN) - since,
      answer: final.at - ended,
      overtaken: writes.some(
        ({ method, at }) => method === "editMessageText" && at > due && at < final.at - IN_TRANSIT_MS,
      ),
    }
  })
  return {
    chats: count,
    "429s": floodRefusals(),
    "slowest feedback ms": Math.max(...chats.map(({ feedback }) => feedback)),
    "answer median ms": median(chats.map(({ answer }) => answer)),
    "slowest answer ms": Math.max(...chats.map(({ answer }) => answer)),
    "answers behind an edit": chats.filter(({ overtaken }) => overtaken).length,
    "all done ms": Math.max(...finals.map(({ at }) => at)) - since,
    "peak MB": (yield* vitals).peakMb,
  }
}, Effect.scoped)

export const chats: Benchmark = {
  id: "chats",
  method: `Private chats that each start a ${WORK_SECONDS}-second run at the same moment, under Telegram's flood limits. An answer is timed from when its engine gave it.`,
  rows: atBothSizes(20, atOnce),
}
