/** `@untether/machine/client`: a `Machine` whose worker is a process of its own. */
import { makeFork } from "@untether/core"
import { Effect } from "effect"
import { routeCalls } from "./client/routes.ts"
import { makeWorkers, type WorkersOptions } from "./client/workers.ts"
import { Machine } from "./machine.ts"

export type ClientOptions = WorkersOptions

/** Links to the workers that are running, and starts none until one is needed. Closing the scope leaves them running. */
export const makeClient = Effect.fnUntraced(function* (options: ClientOptions) {
  const workers = yield* makeWorkers(options)
  const fork = yield* makeFork()
  return {
    machine: Machine.of({ ...routeCalls(workers, fork), outlivesBridge: true }),
    /** Ends every worker now, with its turns and processes, and waits until they have gone. */
    shutDown: workers.shutDown,
  }
})
export type Client = Effect.Effect.Success<ReturnType<typeof makeClient>>
