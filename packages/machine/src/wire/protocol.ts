import * as Rpc from "@effect/rpc/Rpc"
import { Schema } from "effect"
import { MachineRpcs } from "../machine.ts"

/**
 * A bridge follows the turns of any worker with the same number. Raise it when a call changes its meaning, or gains a
 * field that makes a run safer: an older worker would drop that field unread.
 */
export const PROTOCOL = 3

export const Greeting = Schema.Struct({
  protocol: Schema.Number,
  instance: Schema.String,
  build: Schema.String,
  /** The calls that it knows. Any other would fail every call in flight. */
  methods: Schema.Array(Schema.String),
  /** The ids of the turns that it holds, ended or not. */
  turns: Schema.Array(Schema.String),
})
export type Greeting = typeof Greeting.Type

/** These two never change, so that a bridge can always ask a worker of another protocol to leave. */
export const DAEMON_CALLS = [
  /** Takes the place of any other connection, and has the worker take up what others have left in the archive. */
  Rpc.make("Hello", { success: Greeting }),
  /** The worker ends once its work is done, or `now`. */
  Rpc.make("Retire", { payload: { now: Schema.Boolean } }),
] as const

export const WorkerRpcs = MachineRpcs.add(...DAEMON_CALLS)
