// Replays a file through the library, then parses the same lines bare, and prints the figures as JSON.
import { readFileSync } from "node:fs"
import { makeRunner } from "@untether/core"
import { claude } from "@untether/engines"
import { Effect, Stream } from "effect"
import { millisOf } from "../report.ts"
import { peakMemoryMb } from "./peak.ts"

const [file = ""] = process.argv.slice(2)

const measure = Effect.gen(function* () {
  const runner = yield* makeRunner(claude)
  const session = yield* runner.open({ cwd: process.cwd(), settings: { level: "full" } })
  // The first turn pays for the engine's start.
  yield* Stream.runDrain(session.run({ text: "hello" }))
  const ms = yield* millisOf(Stream.runDrain(session.run({ text: `[[replay: ${file}]]` })))
  const peakMb = peakMemoryMb()

  const lines = readFileSync(file, "utf8").trimEnd().split("\n")
  const alone = yield* millisOf(
    Effect.sync(() => {
      for (const line of lines) JSON.parse(line)
    }),
  )
  return { ms, alone, peakMb }
})

console.log(JSON.stringify(await Effect.runPromise(Effect.scoped(measure))))
