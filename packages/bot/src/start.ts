import { type BridgeOptions, ProcessOwner, Setup } from "@untether/bridge"
import { Configuration, statePath } from "@untether/config"
import { Machine } from "@untether/machine"
import { makeWorker } from "@untether/worker"
import { Effect } from "effect"
import { startBotOn } from "./built-in.ts"

const workerInProcess = Effect.gen(function* () {
  const { engines, acp, env } = yield* Setup
  const folder = statePath(yield* Configuration, "-worker")
  const { methods, desk } = yield* makeWorker({ engines, acp, env, folder, mark: (yield* ProcessOwner).mark })
  yield* Effect.forkScoped(Effect.interruptible(desk.serve))
  return Machine.of({ ...methods, outlivesBridge: false })
})

/** The `Machine` that was provided, or else a worker that ends with the bridge. */
const machine = Effect.orElse(Effect.flatten(Effect.serviceOption(Machine)), () => workerInProcess)

export const startBot = (options: BridgeOptions = {}) => startBotOn(machine, options)
