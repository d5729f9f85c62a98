import { Effect } from "effect"
import type { MachineConfig } from "../link.ts"
import type { WorkerFolder } from "../wire/folder.ts"
import { WorkerRpcs } from "../wire/protocol.ts"
import { callOver, type LinkLost } from "../wire/rpc.ts"
import { connect } from "../wire/socket.ts"

/** Makes a connection's `configure`, which returns once the other end has the latest config. */
export const configuring = (send: (config: MachineConfig) => Effect.Effect<void, LinkLost>) => {
  let told: MachineConfig | undefined
  const tell = Effect.fnUntraced(function* (latest: () => MachineConfig | undefined) {
    const config = latest()
    if (!config || config === told) return
    yield* send(config)
    told = config
  }, Effect.unsafeMakeSemaphore(1).withPermits(1))
  // A lost link is left for the next call to find.
  return (latest: () => MachineConfig | undefined) =>
    Effect.suspend(() => (latest() === told ? Effect.void : Effect.ignore(tell(latest))))
}

/** One connection to one worker, which has answered `Hello`. */
export const openLink = Effect.fnUntraced(function* (folder: WorkerFolder, instance: string) {
  const connection = yield* callOver(yield* connect(folder.socketOf(instance), yield* folder.secret), WorkerRpcs)
  const greeting = yield* connection.methods.Hello()
  return { ...connection, greeting, configure: configuring(connection.methods.Configure) }
})
export type Link = Effect.Effect.Success<ReturnType<typeof openLink>>
