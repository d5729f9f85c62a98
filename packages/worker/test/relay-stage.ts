import { Transform } from "node:stream"
import type { Engine } from "@untether/core"
import { serveRelay } from "@untether/machine/relay"
import { Effect, FiberSet } from "effect"
import { callsOver } from "../../machine/src/links/calls.ts"
import { keepLink } from "../../machine/src/links/link.ts"
import { Outage } from "../../machine/src/links/outage.ts"
import { makeDaemonStage } from "./daemon-stage.ts"
import { configFor } from "./stage.ts"

const BUILD = "0123456789abcdef"

/** A machine behind a relay, all in this process. Each link carries `budget()` bytes, and is then cut. */
export const makeRelayStage = Effect.fnUntraced(function* (engine: Engine, budget = () => Number.POSITIVE_INFINITY) {
  const { folder, startWith } = yield* makeDaemonStage(engine)
  const dialled = { times: 0 }
  const dial = Effect.fnUntraced(function* () {
    dialled.times++
    let left = Number.POSITIVE_INFINITY
    const wire = () =>
      new Transform({
        transform: (bytes: Buffer, _, done) => {
          left -= bytes.length
          if (left < 0) for (const each of [out, back]) each.destroy()
          done(null, bytes)
        },
      })
    const [out, back]: [Transform, Transform] = [wire(), wire()]
    const options = { folder, build: BUILD, start: startWith(BUILD), marker: "relay", temporary: false }
    yield* Effect.forkScoped(Effect.orDie(serveRelay({ ...options, input: out, output: back, privatePaths: [] })))
    yield* Effect.async<void>((resume) => void back.once("data", () => resume(Effect.sync(() => void back.pause()))))
    left = budget()
    return { input: back, output: out, lost: Effect.fail(new Outage({ message: "It was cut." })) }
  })
  const link = yield* keepLink("far", { exec: ["test"] }, dial, () => 0)
  const fork = yield* FiberSet.makeRuntime()
  const machine = callsOver(link, fork)
  yield* machine.Configure(configFor(engine.id))
  yield* link.methods
  return { machine, dialled }
})
