// Sessions that are open in an engine's own terminal UI.

import * as Rpc from "@effect/rpc/Rpc"
import { Request } from "@untether/core"
import { Schema } from "effect"
import { optional } from "effect/Schema"
import { MachineError } from "./errors.ts"

export const DeskSettings = Schema.Struct({
  /** All is sent to the phone at once. */
  away: Schema.Boolean,
  /** Otherwise a request is sent once it has waited this long. */
  afterSeconds: Schema.Number,
  /** The projects' folders. A session inside one has its `cwd` spelt that way, whatever links lie between. */
  folders: Schema.Array(Schema.String),
})
export type DeskSettings = typeof DeskSettings.Type

const session = { engine: Schema.String, sessionId: Schema.String }

export const DeskSession = Schema.Struct({
  ...session,
  cwd: Schema.String,
  /** Its latest prompt, or its name. */
  title: optional(Schema.String),
  /** How long its turn has been under way, if it has one. */
  workingMillis: optional(Schema.Number),
  /** Shortened. */
  requests: Schema.Array(Request),
  /** A dialog that only the terminal can answer. */
  blocked: optional(Schema.String),
  /** Its turn is being followed as a run. */
  followed: Schema.Boolean,
})
export type DeskSession = typeof DeskSession.Type

export const DeskPluginState = Schema.Struct({
  engine: Schema.String,
  path: Schema.String,
  /** `elsewhere`: it reports to another config's worker. `blocked`: what is at its path is not ours. */
  state: Schema.Literal("installed", "absent", "elsewhere", "blocked"),
  /** How the latest terminal did, if one has been seen. */
  seen: optional(Schema.Struct({ shortfall: optional(Schema.String) })),
})
export type DeskPluginState = typeof DeskPluginState.Type

export const DeskAction = Schema.Literal("install", "uninstall", "status")
export type DeskAction = typeof DeskAction.Type

export const DESK_CALLS = [
  /** The sessions, now and after each change. The settings hold until others are given. */
  Rpc.make("WatchDesk", {
    payload: DeskSettings,
    success: Schema.Array(DeskSession),
    error: MachineError,
    stream: true,
  }),
  /** Has a session's turn come to the phone now, and with `stop` interrupts it. False if it has none. */
  Rpc.make("FollowDesk", { payload: { ...session, stop: Schema.Boolean }, success: Schema.Boolean }),
  Rpc.make("DeskPlugins", {
    payload: { action: DeskAction },
    success: Schema.Array(DeskPluginState),
    error: MachineError,
  }),
] as const
