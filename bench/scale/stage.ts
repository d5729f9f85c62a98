import { writeFile } from "node:fs/promises"
import { connect } from "node:net"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { type Agent, makeStage } from "@untether/testkit/live/index"
import { Effect, Schema } from "effect"
import { bundled } from "../programs/paths.ts"

export const HEAP_CAP_MB = 256
export const HEAP_CAP = `--max-old-space-size=${HEAP_CAP_MB}`

const replayed: Agent = {
  id: "claude",
  files: () => ({ "bin/claude": '#!/bin/sh\nexec "$UNTETHER_REPLAY_NODE" "$UNTETHER_REPLAY_SCRIPT" "$@"\n' }),
  env: () => ({ UNTETHER_REPLAY_NODE: process.execPath, UNTETHER_REPLAY_SCRIPT: bundled("claude") }),
  oneShot: () => [],
}

const { Number: figure } = Schema
const Vitals = Schema.parseJson(
  Schema.Struct({ cpuMs: figure, wakeUps: figure, peakMb: figure, rssMb: figure, heapMb: figure, descriptors: figure }),
)

/** A stage that needs no agent, whose bridge has a capped heap and the probe in it. */
export const makeScaleStage = Effect.fnUntraced(function* (guests = 0) {
  const nodeArguments = [HEAP_CAP, "--expose-gc", `--import=${bundled("probe")}`]
  const stage = yield* makeStage({ agent: replayed, guests, nodeArguments, patience: "2 minutes" })
  const start = Effect.map(stage.start, (bridge) => {
    const probe = (request: "look" | "collect") =>
      Effect.tryPromise(() => {
        const socket = connect(join(stage.home, `${bridge.pid}.sock`))
        socket.write(request)
        return text(socket)
      }).pipe(Effect.timeout("1 minute"), Effect.flatMap(Schema.decode(Vitals)))
    return { ...bridge, vitals: probe("look"), vitalsAfterCollecting: probe("collect") }
  })
  return {
    ...stage,
    start,
    /** Writes a file for the engine to read, and gives its path. */
    save: (content: Iterable<string>) => {
      const path = join(stage.home, "material")
      return Effect.as(
        Effect.promise(() => writeFile(path, content)),
        path,
      )
    },
    floodRefusals: () =>
      stage.telegram.calls.filter(({ error }) => error?._tag === "ApiError" && error.code === 429).length,
  }
})

/** When the replayed engine gave this answer. */
export const finishedAt = (answer: { readonly text: string }) => Number(/Finished at (\d+)/.exec(answer.text)?.[1])
