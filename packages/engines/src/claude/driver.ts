import type { Driver, Host, QuotaWindow } from "@untether/core"
import { Effect } from "effect"
import { makeSandbox } from "../sandbox/sandbox.ts"
import { copySession } from "./copy.ts"
import type { Options } from "./options.ts"
import { makeQueries } from "./queries.ts"
import { openSession } from "./session.ts"
import { storedSessions } from "./stored.ts"

export const makeDriver = (options: Options, host: Host) =>
  Effect.map(makeSandbox(host), (sandbox) => {
    const queries = makeQueries(options, host)
    // Some logins cannot be asked for their quota, yet report it during a turn.
    let reported: ReadonlyArray<QuotaWindow> = []
    return {
      ...queries,
      quota: Effect.map(queries.quota, (windows) => (windows.length > 0 ? windows : reported)),
      sessions: (cwd, limit) => storedSessions(host, cwd, limit),
      checkSandbox: sandbox.check,
      copySession: (cwd, before) => copySession(host, cwd, before),
      open: (given) => openSession(options, host, sandbox, given, (windows) => (reported = windows)),
    } satisfies Driver
  })

export { isOpen, serve as serveDesk } from "./desk/index.ts"
