import { BRIDGE, runToEnd } from "@untether/testkit/live/index"
import { Effect, Record } from "effect"
import { type Benchmark, median, millisOf, ratio } from "../report.ts"
import { makeScaleStage } from "./stage.ts"

const ROUNDS = 15

const COMMANDS = {
  "node -e 0": ["-e", "0"],
  "untether --version": [BRIDGE, "--version"],
  "untether config get": [BRIDGE, "config", "get", "default_engine"],
}

export const cli: Benchmark = {
  id: "cli",
  method: `From spawn to exit, taking turns. Medians of ${ROUNDS}.`,
  rows: Effect.gen(function* () {
    const { place } = yield* makeScaleStage()
    const round = Effect.all(Record.map(COMMANDS, (args) => millisOf(runToEnd(process.execPath, args, place))))
    const rounds = yield* Effect.replicateEffect(round, ROUNDS)
    const ms = (name: keyof typeof COMMANDS) => median(rounds.map((each) => each[name]))
    return Record.keys(COMMANDS).map((command) => ({
      command,
      ms: ms(command),
      "of node": ratio(ms(command), ms("node -e 0")),
    }))
  }).pipe(Effect.scoped),
}
