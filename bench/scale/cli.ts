import { runToEnd } from "@untether/testkit/live/index"
import { Effect, Record } from "effect"
import { type Benchmark, median, millisOf, ratio } from "../report.ts"
import { makeScaleStage } from "./stage.ts"

const ROUNDS = 5

export const cli: Benchmark = {
  id: "cli",
  method: `From spawn to exit, taking turns. Medians of ${ROUNDS}.`,
  rows: Effect.gen(function* () {
    const { place, start, rest, untether } = yield* makeScaleStage()
    const commands = {
      "`node -e 0`": runToEnd(process.execPath, ["-e", "0"], place),
      "`untether --version`": untether("--version"),
      "`untether config get`": untether("config", "get", "default_engine"),
      // With no bridge, it exits 1.
      "`untether status`": Effect.ignore(untether("status")),
      "`untether notify`": untether("notify", "hello"),
    }
    const medians = Effect.map(
      Effect.replicateEffect(Effect.zipRight(rest, Effect.all(Record.map(commands, millisOf))), ROUNDS),
      (rounds) => Record.map(commands, (_, name) => median(rounds.map((each) => each[name]))),
    )
    const down = yield* medians
    const up = yield* Effect.zipRight(start, medians)
    return Record.keys(commands).map((command) => ({
      ms: command,
      "bridge running": up[command],
      "of node": ratio(up[command], up["`node -e 0`"]),
      "bridge down": down[command],
    }))
  }).pipe(Effect.scoped),
}
