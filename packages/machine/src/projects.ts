import * as Rpc from "@effect/rpc/Rpc"
import { Schema } from "effect"
import { WorkspaceFailure as error } from "./errors.ts"

export const CLONE_MINUTES = 30

/** In each path, `~` is the machine's home folder, and a relative path starts there. */
export const CloneRequest = Schema.Struct({
  callId: Schema.String,
  /** A URL with no login in it, or a path. */
  source: Schema.String,
  destination: Schema.String,
  /** For the source's host, in this clone alone. */
  login: Schema.optional(Schema.Struct({ username: Schema.String, password: Schema.String })),
})
export type CloneRequest = typeof CloneRequest.Type

export const Cloned = Schema.Struct({
  path: Schema.String,
  /** The folder was a clone of this source already, and was left as it is. */
  existed: Schema.Boolean,
})
export type Cloned = typeof Cloned.Type

export const PROJECT_CALLS = [
  /** A folder's absolute path, if it is fit to be a project. */
  Rpc.make("CheckProjectFolder", { payload: { path: Schema.String }, success: Schema.String, error }),
  /** Goes on if its caller goes. The destination appears whole or not at all. */
  Rpc.make("Clone", { payload: CloneRequest, success: Cloned, error }),
  /** Makes that `Clone` fail, unless it has ended. */
  Rpc.make("CancelClone", { payload: { callId: Schema.String } }),
] as const
