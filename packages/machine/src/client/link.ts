import { Effect } from "effect"
import type { MachineConfig } from "../link.ts"
import type { WorkerFolder } from "../wire/folder.ts"
import { WorkerRpcs } from "../wire/protocol.ts"
import { callOver } from "../wire/rpc.ts"
import { connect } from "../wire/socket.ts"

/** One connection to one worker, which has answered `Hello`. */
export const openLink = Effect.fnUntraced(function* (folder: WorkerFolder, instance: string) {
  const connection = yield* callOver(yield* connect(folder.socketOf(instance), yield* folder.secret), WorkerRpcs)
  const greeting = yield* connection.methods.Hello()
  const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
  let told: MachineConfig | undefined
  const tell = Effect.fnUntraced(function* (latest: () => MachineConfig | undefined) {
    const config = latest()
    if (!config || config === told) return
    yield* connection.methods.Configure(config)
    told = config
  }, oneAtATime)
  return {
    ...connection,
    greeting,
    /** Returns once the worker has the latest config. A lost link is left for the next call to find. */
    configure: (latest: () => MachineConfig | undefined) =>
      Effect.suspend(() => (latest() === told ? Effect.void : Effect.ignore(tell(latest)))),
  }
})
export type Link = Effect.Effect.Success<ReturnType<typeof openLink>>
