import { type BridgeOptions, ProcessOwner, Setup, startBridge } from "@untether/bridge"
import { Configuration, statePath } from "@untether/config"
import { COMMANDS, FEATURES } from "@untether/features"
import { Machine } from "@untether/machine"
import { makeWorker } from "@untether/worker"
import { Effect } from "effect"

const workerInProcess = Effect.gen(function* () {
  const { engines, acp, env } = yield* Setup
  const folder = statePath(yield* Configuration, "-worker")
  const { methods, desk } = yield* makeWorker({ engines, acp, env, folder, mark: (yield* ProcessOwner).mark })
  yield* Effect.forkScoped(Effect.interruptible(desk.serve))
  return Machine.of({ ...methods, outlivesBridge: false })
})

/** The `Machine` that was provided, or else a worker that ends with the bridge. */
const machine = Effect.orElse(Effect.flatten(Effect.serviceOption(Machine)), () => workerInProcess)

/** The bridge with its built-in commands and features. */
export const startBot = (options: BridgeOptions = {}) =>
  startBridge({ machine, commands: COMMANDS, features: FEATURES }, options)
