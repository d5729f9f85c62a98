import * as Rpc from "@effect/rpc/Rpc"
import { Schema } from "effect"
import { UnpromptedTurn } from "./turns.ts"

export const EngineConfig = Schema.Struct({
  id: Schema.String,
  /** The command of an engine that an `acp` table declares. */
  acp: Schema.optional(Schema.NonEmptyArray(Schema.String)),
  /** Its config table. */
  options: Schema.Record({ key: Schema.String, value: Schema.Unknown }),
  allow: Schema.Struct({ names: Schema.Array(Schema.String), prefixes: Schema.Array(Schema.String) }),
  /** What the `sandbox` level hides besides the usual credentials. */
  hidden: Schema.optional(Schema.Array(Schema.String)),
  reapOrphans: Schema.Boolean,
})
export type EngineConfig = typeof EngineConfig.Type

/** All that a worker knows of the config. It never holds the bot token. Times are in seconds. */
export const MachineConfig = Schema.Struct({
  engines: Schema.Array(EngineConfig),
  privatePaths: Schema.Array(Schema.String),
  /** No file transfer may touch it, even where it is the home folder, and so not a private path. */
  stateFolder: Schema.optional(Schema.String),
  pool: Schema.Struct({
    /** Absent to keep idle sessions for good. */
    idle: Schema.optional(Schema.Number),
    backgroundHold: Schema.Number,
    sessions: Schema.Number,
  }),
  silence: Schema.Struct({
    /** A turn that is silent for this long is stopped. */
    limit: Schema.optional(Schema.Number),
    /** So is one that is silent for this long while the engines use neither CPU nor network. */
    limitWhenIdle: Schema.optional(Schema.Number),
  }),
})
export type MachineConfig = typeof MachineConfig.Type

export const Health = Schema.Struct({
  /** Bytes. `resident` is absent when the worker is part of the bridge's process. */
  memory: Schema.Struct({ resident: Schema.optional(Schema.Number), available: Schema.Number, total: Schema.Number }),
  sessions: Schema.Number,
  processes: Schema.Number,
})
export type Health = typeof Health.Type

export const LINK_CALLS = [
  /** Holds for every later call. */
  Rpc.make("Configure", { payload: MachineConfig }),
  /** The ids of the turns that were asked for, and are not forgotten yet. */
  Rpc.make("Turns", { success: Schema.Array(Schema.String) }),
  /** Each turn that an engine has begun by itself and that is not forgotten yet, and then each new one. */
  Rpc.make("Watch", { success: UnpromptedTurn, stream: true }),
  Rpc.make("Health", { success: Health }),
  /** Whether less memory than this is free. If so, the idle sessions are closed. */
  Rpc.make("ShortOfMemory", { payload: { megabytes: Schema.Number }, success: Schema.Boolean }),
] as const
