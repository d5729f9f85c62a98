import * as Rpc from "@effect/rpc/Rpc"
import * as RpcGroup from "@effect/rpc/RpcGroup"
import type * as RpcSchema from "@effect/rpc/RpcSchema"
import { Context, type Effect, Schema, type Stream } from "effect"
import { BRANCH_CALLS } from "./branches.ts"
import { DESK_CALLS } from "./desk.ts"
import { ENGINE_CALLS } from "./engines.ts"
import type { MachineError } from "./errors.ts"
import { FILE_CALLS } from "./files.ts"
import { JOB_CALLS } from "./jobs.ts"
import { LINK_CALLS } from "./link.ts"
import { PROJECT_CALLS } from "./projects.ts"
import { SHELL_CALLS } from "./shell.ts"
import { SNAPSHOT_CALLS } from "./snapshots.ts"
import { TURN_CALLS } from "./turns.ts"
import { WORKTREE_CALLS } from "./worktrees.ts"

const WORKSPACE_CALLS = [
  ...WORKTREE_CALLS,
  ...PROJECT_CALLS,
  ...BRANCH_CALLS,
  ...SNAPSHOT_CALLS,
  ...FILE_CALLS,
  /** The ids of the git steps and clones that it is carrying out, or still has the answers of. */
  Rpc.make("LongCalls", { success: Schema.Array(Schema.String) }),
] as const

/** Every call is safe to repeat, so a caller who has lost the link, or crashed, simply calls again. */
export const MachineRpcs = RpcGroup.make(
  ...LINK_CALLS,
  ...TURN_CALLS,
  ...ENGINE_CALLS,
  ...SHELL_CALLS,
  ...JOB_CALLS,
  ...DESK_CALLS,
  ...WORKSPACE_CALLS,
)

type Result<Call, E> =
  Rpc.SuccessSchema<Call> extends RpcSchema.Stream<infer Item, infer Failure>
    ? Stream.Stream<Item["Type"], Failure["Type"] | E>
    : Effect.Effect<Rpc.Success<Call>, Rpc.Error<Call> | E>

/** Calls as plain functions. `E` is what any of them may fail with besides. */
export type Methods<Calls extends Rpc.Any, E = never> = {
  readonly [Call in Calls as Call["_tag"]]: (payload: Rpc.Payload<Call>) => Result<Call, E>
}

export type WorkspaceMethods = Methods<(typeof WORKSPACE_CALLS)[number]>
export type MachineMethods = Methods<RpcGroup.Rpcs<typeof MachineRpcs>>

/** The calls of a machine that may be away, or gone from the config. */
export type FallibleMethods = Methods<RpcGroup.Rpcs<typeof MachineRpcs>, MachineError>

/** The machine that engines run on: a worker, in this process or behind a socket. */
export class Machine extends Context.Tag("untether/Machine")<
  Machine,
  MachineMethods & {
    /** Its turns go on when the bridge's process ends. */
    readonly outlivesBridge: boolean
  }
>() {}

/** The name, in stored keys, of the machine that the bridge itself is on. */
export const LOCAL_MACHINE = "local"
