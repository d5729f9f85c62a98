import { type BridgeOptions, holdLock, Setup } from "@untether/bridge"
import { Configuration } from "@untether/config"
import { describeCause, withAwakeTimers } from "@untether/core"
import { Effect, Fiber, Layer, Redacted } from "effect"
import manifest from "../../../package.json" with { type: "json" }
import { startBot } from "./start.ts"

export interface EmbedOptions
  extends BridgeOptions,
    Pick<Setup["Type"], "engines">,
    Partial<Pick<Setup["Type"], "acp" | "directory" | "env">> {}

/**
 * The bot as part of another program, given a `Transport` and a `Configuration`. It provides the bridge's services,
 * and on closing lets the runs that are under way finish.
 */
export const layerBridge = (options: EmbedOptions) =>
  Layer.scopedContext(
    Effect.gen(function* () {
      const { engines, acp, directory = process.cwd(), env = process.env } = options
      const setup = { engines, acp, directory, env, version: manifest.version, finalNotify: true, embedded: true }
      const { path, current } = yield* Configuration
      const { telegram } = yield* current
      yield* holdLock(path, telegram && Redacted.value(telegram.bot_token))

      const bridge = yield* Effect.provideService(startBot(options), Setup, setup)
      const reported = Effect.catchAllCause(bridge.ended, (cause) =>
        Effect.logError(`The bridge has stopped. ${describeCause(cause)}`),
      )
      const running = yield* Effect.forkScoped(Effect.interruptible(reported))
      yield* Effect.addFinalizer(() => Effect.zipRight(bridge.stop, Fiber.await(running)))
      return bridge.services
    }).pipe(withAwakeTimers),
  )
