import * as Rpc from "@effect/rpc/Rpc"
import { EngineCommand, Inspection, Model, QuotaWindow, SessionMark, StoredSession } from "@untether/core"
import { Schema } from "effect"
import { MachineError } from "./errors.ts"
import { SessionRequest } from "./turns.ts"

const engine = Schema.String
const cwd = Schema.String
const error = MachineError

/** Sessions that match every field that is given. */
const SessionFilter = Schema.Struct({
  tenant: Schema.optional(Schema.String),
  tenantPrefix: Schema.optional(Schema.String),
  sessionId: Schema.optional(Schema.String),
  /** Without this, a session that a kept job needs is left open. */
  evenIfNeeded: Schema.optional(Schema.Boolean),
})

export const ENGINE_CALLS = [
  /** Starts a session's process in the background, and its directory's first snapshot, because a prompt is likely to come. */
  Rpc.make("Warm", { payload: SessionRequest }),
  /** Gives how many it closed. */
  Rpc.make("CloseIdle", { payload: SessionFilter, success: Schema.Number }),
  /** Whether a process now holds this session for somebody. */
  Rpc.make("IsLive", { payload: { engine, sessionId: Schema.String }, success: Schema.Boolean }),
  /** The engine's own slash commands, as its latest session tells them. */
  Rpc.make("Commands", { payload: { engine }, success: Schema.Array(EngineCommand) }),
  Rpc.make("Sessions", { payload: { engine, cwd, limit: Schema.Number }, success: Schema.Array(StoredSession), error }),
  /** Gives the copy's id. A repeat with the same `callId` gives the same copy. */
  Rpc.make("CopySession", {
    payload: { callId: Schema.String, engine, cwd, before: SessionMark },
    success: Schema.String,
    error,
  }),
  Rpc.make("Models", { payload: { engine, cwd }, success: Schema.Array(Model), error }),
  /** The configured engines that this worker has, and whose programs are on its PATH. */
  Rpc.make("InstalledEngines", { success: Schema.Array(Schema.String), error }),
  Rpc.make("Quota", { payload: { engine }, success: Schema.Array(QuotaWindow), error }),
  Rpc.make("Inspect", { payload: { engine }, success: Inspection, error }),
  /** Fails, with what to install, if the engine's sandbox does not work on this machine. */
  Rpc.make("CheckSandbox", { payload: { engine }, error }),
  /** Gives a device code, and ends once it has been entered. Leaving the stream calls the login off. */
  Rpc.make("Login", {
    payload: { engine },
    success: Schema.Struct({ url: Schema.String, code: Schema.String }),
    error,
    stream: true,
  }),
] as const
