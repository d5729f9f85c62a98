import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import { describeCause } from "@untether/core"
import { AGENTS, folderOf } from "@untether/testkit/live/index"
import { Console, Data, Effect, Schema } from "effect"
import { latency } from "./latency.ts"
import { hardware, type Row, table } from "./report.ts"
import { SCALE } from "./scale/index.ts"
import { HEAP_CAP_MB } from "./scale/stage.ts"

class Misuse extends Data.TaggedError("Misuse")<{ readonly problem: string }> {
  override get message() {
    return `${this.problem}
Usage: pnpm bench [${AGENTS.map(({ id }) => id)}] [rounds] [files in the repository]
       pnpm bench scale [${SCALE.map(({ id }) => id)}]`
  }
}

const wholeNumber = (name: string, given: string, most: number) =>
  Effect.mapError(
    Schema.decode(Schema.NumberFromString.pipe(Schema.int(), Schema.between(1, most)))(given),
    () => new Misuse({ problem: `${name} must be a whole number from 1 to ${most}.` }),
  )

const choose = <A extends { readonly id: string }>(all: ReadonlyArray<A>, names: string | undefined) =>
  Effect.forEach(names?.split(",") ?? all.map(({ id }) => id), (name) =>
    Effect.mapError(
      Effect.fromNullable(all.find(({ id }) => id === name)),
      () => new Misuse({ problem: `There is no "${name}" to measure.` }),
    ),
  )

/** One measurement that fails is reported, and costs none of the others. */
const reported = (name: string, rows: Effect.Effect<ReadonlyArray<Row>, Error>) =>
  Effect.catchAll(rows, ({ message }) => {
    process.exitCode = 1
    return Effect.as(Console.error(`${name} failed: ${message}\n`), [])
  })

const measureLatency = Effect.fnUntraced(function* (names: string | undefined, givenRounds = "5", givenFiles = "1") {
  const chosen = yield* choose(AGENTS, names)
  const rounds = yield* wholeNumber("Rounds", givenRounds, 100)
  const files = yield* wholeNumber("Files", givenFiles, 200_000)
  const [installed, missing] = [chosen.filter(folderOf), chosen.filter((agent) => !folderOf(agent))]
  if (installed.length === 0) return yield* new Misuse({ problem: "No such agent is on PATH. `scale` needs none." })
  yield* Console.log(
    `${hardware()}\nThe model is scripted and Telegram simulated. Files: ${files}. Medians of ${rounds}, in ms, and rss in MB.\n`,
  )
  const rows = yield* Effect.forEach(installed, (agent) => reported(agent.id, latency(agent, rounds, files)))
  yield* Console.log(table(rows.flat()))
  if (missing.length > 0) yield* Console.log(`Not on PATH: ${missing.map(({ id }) => id).join(", ")}.`)
})

const measureScale = Effect.fnUntraced(function* (names: string | undefined) {
  const chosen = yield* choose(SCALE, names)
  yield* Console.log(
    `${hardware()}\nThe engine is replayed, Telegram simulated and each heap capped at ${HEAP_CAP_MB} MB. Memory is that of the bridge and its worker together.
\`alone\` is the job without untether. It, the slowest \`/ping\` of ten a second from other chats, and the peak so far are at the larger size.\n`,
  )
  for (const { id, method, rows } of chosen) {
    yield* Console.log(`### ${id}\n\n${method}\n`)
    yield* Console.log(table(yield* reported(id, rows)))
  }
})

const [first, second, third] = process.argv.slice(2)
const program = first === "scale" ? measureScale(second) : measureLatency(first, second, third)
NodeRuntime.runMain(
  Effect.tapErrorCause(program, (cause) => Console.error(describeCause(cause))),
  { disableErrorReporting: true },
)
