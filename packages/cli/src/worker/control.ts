// How `untether restart` reaches a running bridge. A signal could carry no refusal, and would kill an older bridge.
import { join } from "node:path"
import * as Rpc from "@effect/rpc/Rpc"
import * as RpcGroup from "@effect/rpc/RpcGroup"
import { statePath } from "@untether/config"
import { statIfThere } from "@untether/core"
import { MachineError } from "@untether/machine"
import { callOver, connect, listen, serveCalls, type WorkerFolder, workerFolder } from "@untether/machine/wire"
import { Effect } from "effect"

const Restart = Rpc.make("Restart", { error: MachineError })
const ControlRpcs = RpcGroup.make(Restart)

export const workerFolderOf = (config: Parameters<typeof statePath>[0]) => workerFolder(statePath(config, "-worker"))

const socketOf = ({ path }: WorkerFolder) => join(path, "bridge.sock")

/** For the scope. The caller holds the bridge's lock. */
export const hearRestarts = (folder: WorkerFolder, restart: Effect.Effect<void, { readonly message: string }>) =>
  Effect.flatMap(folder.secret, (secret) =>
    listen(socketOf(folder), secret, (socket) =>
      serveCalls(socket, ControlRpcs, {
        Restart: () => Effect.mapError(restart, ({ message }) => new MachineError({ message })),
      }),
    ),
  )

/** Says whether a bridge was there to be asked. It fails if the bridge refuses. */
export const askToRestart = Effect.fnUntraced(function* (folder: WorkerFolder) {
  if (!(yield* statIfThere(socketOf(folder)))) return false
  const socket = yield* Effect.option(connect(socketOf(folder), yield* folder.secret))
  if (socket._tag === "None") return false
  const { methods } = yield* callOver(socket.value, ControlRpcs)
  return yield* methods.Restart().pipe(
    Effect.as(true),
    Effect.catchTag("LinkLost", () => Effect.succeed(false)),
  )
}, Effect.scoped)
