import { join } from "node:path"
import type { Engine } from "@untether/core"
import { MachineError } from "@untether/machine"
import { makeClient } from "@untether/machine/client"
import { workerFolder } from "@untether/machine/wire"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { type Duration, Effect, ExecutionStrategy, Exit, Fiber, Scope } from "effect"
import { serveWorker } from "../src/daemon.ts"
import { configFor } from "./stage.ts"

/** A folder whose workers are daemons in this process, behind real sockets. */
export const makeDaemonStage = Effect.fnUntraced(function* (
  engine: Engine,
  { linger = "1 minute", under = "" }: { readonly linger?: Duration.DurationInput; readonly under?: string } = {},
) {
  const folder = workerFolder(join(yield* scratchFolder, under, "worker"))
  const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
  const started: Array<{ instance: string; build: string; fiber: Fiber.RuntimeFiber<void, MachineError> }> = []

  const startWith = (build: string) =>
    Effect.fnUntraced(function* (instance: string) {
      const daemon = serveWorker({ engines: [engine], env: process.env, folder, instance, build, linger })
      const fiber = yield* Effect.forkIn(daemon, scope)
      started.push({ instance, build, fiber })
      yield* Fiber.join(fiber)
      return yield* new MachineError({ message: "The worker ended." })
    })

  /** A bridge's side. `leave` closes it, as a restart or a crash does. */
  const bridge = Effect.fnUntraced(function* (build = "one") {
    const own = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
    const client = yield* Scope.extend(makeClient({ folder, build, start: startWith(build) }), own)
    yield* client.machine.Configure(configFor(engine.id))
    return { ...client, leave: Scope.close(own, Exit.void) }
  })

  const worker = (index: number) => Effect.orDie(Effect.suspend(() => Effect.fromNullable(started[index])))
  return {
    ...{ folder, started, startWith, bridge, worker },
    ended: (index: number) => Effect.flatMap(worker(index), ({ fiber }) => Fiber.join(fiber)),
    end: (index: number) => Effect.flatMap(worker(index), ({ fiber }) => Fiber.interrupt(fiber)),
  }
})
