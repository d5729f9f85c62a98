// A person's own command. Like a turn, it is named by an id that the bridge chooses, and needs no bridge to go on.
import * as Rpc from "@effect/rpc/Rpc"
import { Schema } from "effect"
import { MachineError } from "./errors.ts"

/** A log keeps this many bytes from the start of the output, and from its end. */
export const SHELL_LOG = { head: 8 * 2 ** 20, tail: 2 * 2 ** 20 } as const

export const ShellEnd = Schema.Union(
  Schema.TaggedStruct("Exited", { code: Schema.Number }),
  Schema.TaggedStruct("Signalled", { signal: Schema.String }),
  Schema.TaggedStruct("Cancelled", {}),
  /** The worker that ran it ended first. */
  Schema.TaggedStruct("Interrupted", {}),
  Schema.TaggedStruct("NeverStarted", {}),
)
export type ShellEnd = typeof ShellEnd.Type

export const ShellState = Schema.Struct({
  /** Absent while it runs. */
  end: Schema.optional(ShellEnd),
  millis: Schema.optional(Schema.Number),
  /** All that it has written, kept or not. */
  bytes: Schema.Number,
  /** Its latest output, while it runs. */
  latest: Schema.optional(Schema.String),
  /** It left a job running. */
  leftRunning: Schema.optional(Schema.Boolean),
})
export type ShellState = typeof ShellState.Type

/** It names a file. */
const id = Schema.String.pipe(Schema.pattern(/^[\w-]{1,64}$/))
const error = MachineError

export const ShellRequest = Schema.Struct({ id, command: Schema.String, cwd: Schema.String, tenant: Schema.String })
export type ShellRequest = typeof ShellRequest.Type

export const SHELL_CALLS = [
  /** Starts the command, unless any worker has been given this id before. */
  Rpc.make("StartShell", { payload: ShellRequest, error }),
  /** The ids of those that this worker is running. */
  Rpc.make("RunningShells", { success: Schema.Array(Schema.String) }),
  /** Answers when the command ends, or after `waitMillis`. */
  Rpc.make("ShellState", { payload: { id, waitMillis: Schema.Number }, success: ShellState, error }),
  /** A piece of the log of one that has ended. It is empty at the log's end. */
  Rpc.make("ReadShellLog", { payload: { id, offset: Schema.Number }, success: Schema.Uint8ArrayFromSelf, error }),
  /** Ends the command and all that it started. */
  Rpc.make("StopShell", { payload: { id } }),
  /** Removes the log of one whose outcome the bridge has stored. */
  Rpc.make("ForgetShell", { payload: { id }, error }),
] as const
