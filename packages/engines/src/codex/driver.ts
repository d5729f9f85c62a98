import type { Driver, Host } from "@untether/core"
import { Effect } from "effect"
import { onceItWorks } from "../once.ts"
import { makeTemporary } from "../sandbox/temporary.ts"
import { readConfig } from "./config.ts"
import { facilities } from "./facilities.ts"
import { launchOf, type Options } from "./options.ts"
import { shareServer } from "./server.ts"
import { openSession } from "./session.ts"

export const makeDriver = Effect.fnUntraced(function* (options: Options, host: Host) {
  const { args, profile } = launchOf(options)
  const temporary = yield* makeTemporary(host)
  const hold = Effect.map(yield* shareServer(host, args), (server) => ({
    server,
    host,
    args,
    temporary,
    userConfig: (cwd: string) => readConfig(server, host, profile, cwd),
  }))
  return {
    ...facilities(hold),
    checkSandbox: yield* onceItWorks(Effect.scoped(Effect.flatMap(hold, ({ server }) => server.checkSandbox))),
    open: (session) => Effect.flatMap(hold, (context) => openSession(context, session)),
  } satisfies Driver
})

export { serve as serveDesk } from "./desk/index.ts"
