// What a bridge and its relay on another machine share. They are one build, since the bridge sends the relay.
import * as Rpc from "@effect/rpc/Rpc"
import { Schema } from "effect"
import { MachineRpcs } from "../machine.ts"

const Id = Schema.String.pipe(Schema.pattern(/^[0-9a-f]{16}$/))
const Line = Schema.String.pipe(Schema.pattern(/^\P{Cc}{1,1024}$/u))

export const RelayOptions = Schema.Struct({
  /** Names the folder of this bridge's workers there. */
  id: Id,
  /** Starts the line that tells the bridge that frames follow. */
  marker: Schema.String,
  /** What the last `Welcome` gave. So a changed environment there takes effect at a restart, not at a lost link. */
  build: Schema.optional(Id),
  /** Its workers and their folder go when the link does. */
  temporary: Schema.Boolean,
})
export type RelayOptions = typeof RelayOptions.Type

export const Welcome = Schema.Struct({ protocol: Schema.Number, build: Id, home: Line, hostname: Line })

export const RELAY_CALLS = [Rpc.make("Welcome", { success: Welcome }), Rpc.make("Ping")] as const

export const RelayRpcs = MachineRpcs.add(...RELAY_CALLS)

/** The bridge pings this often, and each end looks this often at whether it has heard the other. */
export const BEAT_MILLIS = 5000
