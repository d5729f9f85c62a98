import { existsSync } from "node:fs"
import { join } from "node:path"
import { DONE, runToEnd } from "@untether/testkit/live/index"
import { Array as Arr, Clock, Effect, Schema } from "effect"
import { bundled } from "../programs/paths.ts"
import { type Benchmark, millisOf, stepsAtBothSizes } from "../report.ts"
import { shell } from "../repository.ts"
import { messageLines, stepLines } from "../stream-json.ts"
import { HEAP_CAP, makeScaleStage } from "./stage.ts"

const Figures = Schema.parseJson(Schema.Struct({ ms: Schema.Number, alone: Schema.Number, peakMb: Schema.Number }))

const throughEach = Effect.fnUntraced(function* (recording: string) {
  const { save, start, owner, place, home, timed, timedNow, untether, poll } = yield* makeScaleStage()
  const file = yield* save(recording)
  const prompt = `[[replay: ${file}]]`
  const output = yield* runToEnd(process.execPath, [HEAP_CAP, bundled("library"), file], place)
  const library = yield* Schema.decode(Figures)(output)
  const { alone } = library
  const run = { ms: yield* millisOf(untether("run", prompt)), alone }

  const bridge = yield* start
  yield* owner.ask("hello")
  const chat = yield* timed(owner.ask(prompt), alone)

  const marked = (name: string) =>
    poll(
      `the turn to be ${name}`,
      Effect.sync(() => existsSync(join(home, name))),
    )
  const held = "touch ~/held; until [ -e ~/go ]; do sleep 0.1; done"
  const sent = yield* owner.send(`[[bash: ${held}]] ${prompt} [[bash: touch ~/replayed]]`)
  yield* marked("held")
  yield* bridge.stop("SIGKILL")
  yield* shell("touch ~/go", place)
  yield* marked("replayed")
  const spawnedAt = yield* Effect.zipLeft(Clock.currentTimeMillis, start)
  const caughtUp = yield* timedNow(owner.sees(DONE, sent), alone)
  const restarted = { ...caughtUp, ms: caughtUp.result.at - spawnedAt }
  return { library, "`untether run`": run, chat, "a restarted bridge, from its start": restarted }
}, Effect.scoped)

export const events: Benchmark = {
  id: "events",
  method:
    "One turn, to its answer, in which a short message comes before every two commands. The restarted bridge was killed before the first event, and is given them by its worker. `alone` is a bare `JSON.parse` loop over the lines, in memory.",
  rows: stepsAtBothSizes(10_000, "events", (count) => throughEach(Arr.makeBy(count / 5, stepLines).join(""))),
}

const WORDS = "Some **bold** words, `code` and [a link](https://example.com), in one usual sentence.\n\n".split(
  /(?<= )/,
)

export const stream: Benchmark = {
  id: "stream",
  method: "The same for one message that is written a word at a time, of about 80 KB and 800 KB.",
  rows: stepsAtBothSizes(10_000, "words", (count) =>
    throughEach(messageLines(Arr.makeBy(count, (index) => WORDS[index % WORDS.length] ?? ""))),
  ),
}
