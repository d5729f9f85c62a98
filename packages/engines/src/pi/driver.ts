import type { Driver, Host } from "@untether/core"
import { Effect } from "effect"
import { makeSandbox } from "../sandbox/sandbox.ts"
import { copySession } from "./copy.ts"
import { storedSessions } from "./files.ts"
import type { Options } from "./options.ts"
import { inspect, listModels, usableVersion } from "./queries.ts"
import { openSession } from "./session.ts"

export const makeDriver = (options: Options, host: Host) =>
  Effect.map(makeSandbox(host), (sandbox) => {
    let recentEnough = false
    // Asked only until it has passed once, and beside the start rather than before it.
    const checkVersion = Effect.suspend(() => (recentEnough ? Effect.void : usableVersion(host))).pipe(
      Effect.tap(() => {
        recentEnough = true
      }),
    )
    return {
      open: (session) =>
        Effect.zipRight(checkVersion, Effect.either(openSession(host, options, sandbox, session)), {
          concurrent: true,
        }).pipe(Effect.flatten),
      sessions: (cwd, limit) => storedSessions(host, options, cwd, limit),
      copySession: (cwd, before) => copySession(host, options, cwd, before),
      models: (cwd) => listModels(host, options, cwd),
      checkSandbox: sandbox.check,
      inspect: inspect(host, options),
    } satisfies Driver
  })

export { serve as serveDesk } from "./desk.ts"
