// How a command reaches a running bridge. A signal could carry no answer, and would kill an older bridge.
import { join } from "node:path"
import * as Rpc from "@effect/rpc/Rpc"
import * as RpcGroup from "@effect/rpc/RpcGroup"
import { stateFolder, statePath } from "@untether/config"
import { statIfThere } from "@untether/core"
import { Overview } from "@untether/features/overview"
import { DeskAction, DeskPluginState, MachineError, type Methods } from "@untether/machine"
import {
  callOver,
  connect,
  type LinkLost,
  listen,
  serveCalls,
  type WorkerFolder,
  workerFolder,
} from "@untether/machine/wire"
import { Effect, Option, Schema } from "effect"
import { option } from "../command.ts"
import { isSetUp, type Survey, writtenTransport } from "../installation.ts"

const CALLS = [
  Rpc.make("Restart", { error: MachineError }),
  Rpc.make("Status", { success: Schema.Struct({ pid: Schema.Number, version: Schema.String, overview: Overview }) }),
  /** `kept`: it is stored, and will be sent once the chat service can be reached. */
  Rpc.make("Notify", {
    payload: { text: Schema.String, project: Schema.optional(Schema.String) },
    success: Schema.Literal("sent", "kept"),
    error: MachineError,
  }),
  Rpc.make("DeskPlugins", {
    payload: { machine: Schema.String, action: DeskAction },
    success: Schema.Array(DeskPluginState),
    error: MachineError,
  }),
] as const
const ControlRpcs = RpcGroup.make(...CALLS)
export type Control<E = never> = Methods<(typeof CALLS)[number], E>

export const workerFolderOf = (config: Parameters<typeof statePath>[0]) => workerFolder(statePath(config, "-worker"))

const socketOf = ({ path }: WorkerFolder) => join(path, "bridge.sock")

/** For the scope. The caller holds the bridge's lock. */
export const serveControl = (folder: WorkerFolder, methods: Control) =>
  Effect.flatMap(folder.secret, (secret) =>
    listen(socketOf(folder), secret, (socket) => serveCalls(socket, ControlRpcs, methods)),
  )

export const transportOption = option(
  "transport",
  "id",
  "The one that the bridge was started with, if not the config's",
)

/** Which of a config's bridges is meant, and where it keeps its state. */
export const bridgeOf = (found: Survey, given: string | undefined) => {
  const transport = given?.toLowerCase() ?? (isSetUp(found) ? writtenTransport(found) : "local")
  return { transport, path: found.path, folder: stateFolder(found.folder, transport) }
}
export type Bridge = ReturnType<typeof bridgeOf>

/** The bridge's answer, or none if no bridge is there to give one. It fails if the bridge refuses. */
export const askBridge = <A>(
  bridge: Bridge,
  call: (methods: Control<LinkLost>) => Effect.Effect<A, MachineError | LinkLost>,
) =>
  Effect.gen(function* () {
    const folder = workerFolderOf(bridge)
    if (!(yield* statIfThere(socketOf(folder)))) return Option.none<A>()
    const socket = yield* Effect.option(connect(socketOf(folder), yield* folder.secret))
    if (socket._tag === "None") return Option.none<A>()
    const { methods } = yield* callOver(socket.value, ControlRpcs)
    return yield* Effect.catchTag(Effect.asSome(call(methods)), "LinkLost", () => Effect.succeed(Option.none<A>()))
  }).pipe(Effect.scoped)
