import type { Driver, Host } from "@untether/core"
import { Effect } from "effect"
import { onceItWorks } from "../once.ts"
import { makeSandbox } from "../sandbox/sandbox.ts"
import { copySession } from "./copy.ts"
import { storedSessions } from "./files.ts"
import type { Options } from "./options.ts"
import { inspect, listModels, usableVersion } from "./queries.ts"
import { openSession } from "./session.ts"

export const makeDriver = Effect.fnUntraced(function* (options: Options, host: Host) {
  const sandbox = yield* makeSandbox(host)
  const checkVersion = yield* onceItWorks(usableVersion(host))
  return {
    // The check runs beside the start rather than before it, and its failure comes first.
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
