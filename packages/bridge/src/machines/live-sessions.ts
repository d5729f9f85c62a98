import { Configuration } from "@untether/config"
import { makePool } from "@untether/core"
import { Duration, Effect } from "effect"
import { LIMITS } from "../limits.ts"
import { Engines } from "./engines.ts"

/** The one pool of engine processes, under the config's limits. */
export class LiveSessions extends Effect.Service<LiveSessions>()("untether/LiveSessions", {
  scoped: Effect.gen(function* () {
    // Asked for only so that the runners outlive the sessions made from them.
    yield* Engines
    const { current } = yield* Configuration
    return yield* makePool(
      Effect.map(current, ({ watchdog }) => ({
        idle: watchdog.post_result_idle_enabled
          ? Duration.seconds(watchdog.post_result_idle_timeout)
          : Duration.infinity,
        backgroundHold: Duration.seconds(watchdog.post_result_bg_max_hold),
        sessions: LIMITS.liveSessions,
      })),
    )
  }),
}) {}
