// A turn is named by an id that the bridge chooses, and lives in the worker whether or not a bridge is listening.

import * as Rpc from "@effect/rpc/Rpc"
import { Level, LevelSettings, Prompt, ReplySchema, RunEvent, Settings } from "@untether/core"
import { Schema } from "effect"
import { MachineError, Misplaced, UnknownTurn, WorkspaceError } from "./errors.ts"
import { Snapshot } from "./snapshots.ts"
import { Checkout } from "./worktrees.ts"

export const SessionRequest = Schema.Struct({
  engine: Schema.String,
  cwd: Schema.String,
  resume: Schema.optional(Schema.String),
  fork: Schema.optional(Schema.Boolean),
  settings: Settings,
  /** Its directory is wanted as each turn finds it and leaves it. */
  snapshots: Schema.optional(Schema.Boolean),
})
export type SessionRequest = typeof SessionRequest.Type

export const TurnRequest = Schema.Struct({
  turnId: Schema.String,
  ...SessionRequest.fields,
  /** Who has the session from now on, for `CloseIdle`. */
  tenant: Schema.String,
  /** The worker does not read this. It hands it back with each turn that the engine then starts by itself. */
  context: Schema.String,
  /** If its session is open in a terminal, the prompt goes there, whatever `settings` say. Otherwise that is refused. */
  mayJoinDesk: Schema.optional(Schema.Boolean),
  /** How long ago the bridge's last run in that session ended, if that was headless. What was written since is somebody else's. */
  restedMillis: Schema.optional(Schema.Number),
})
export type TurnRequest = typeof TurnRequest.Type

export const UnpromptedTurn = Schema.Struct({
  turnId: Schema.String,
  context: Schema.String,
  sessionId: Schema.optional(Schema.String),
  model: Schema.optional(Schema.String),
  /** What its process runs at, which is the level that its last prompt left it at. */
  level: Level,
  /** Set if it was begun in a terminal. Then `context` and `level` say nothing. */
  desk: Schema.optional(
    Schema.Struct({ engine: Schema.String, cwd: Schema.String, prompt: Schema.String, workingMillis: Schema.Number }),
  ),
})
export type UnpromptedTurn = typeof UnpromptedTurn.Type

/** Why the worker stopped a turn of its own accord. */
export const Limit = Schema.Union(
  Schema.TaggedStruct("Silence", { millis: Schema.Number }),
  Schema.TaggedStruct("Cost", {}),
)
export type Limit = typeof Limit.Type

/** Numbers only rise. There are gaps, because only the latest event of each action is kept. */
export const JournalEntry = Schema.Struct({
  seq: Schema.Number,
  event: RunEvent,
  /** The event's text is only what it adds to that action's last text in this stream. `makeTextJoiner` joins them. */
  appends: Schema.optional(Schema.Boolean),
  /** Only with `Completed`. */
  limit: Schema.optional(Limit),
})
export type JournalEntry = typeof JournalEntry.Type

/** `unconfirmed`: the turn ended, and the engine never said whether it took the prompt. */
export const SteerOutcome = Schema.Literal("taken", "refused", "unconfirmed")
export type SteerOutcome = typeof SteerOutcome.Type

const Taken = Schema.optional(Schema.Either({ left: WorkspaceError, right: Snapshot }))

export const TurnStart = Schema.Struct({
  /** Its directory before it wrote anything. Absent if it has not come to a tool that can write, and needed none. */
  before: Taken,
})
export type TurnStart = typeof TurnStart.Type

export const TurnEnd = Schema.Struct({
  ...TurnStart.fields,
  /** Its directory as it left it. Absent if it used no tool that can write, and so changed no file. */
  snapshot: Taken,
  /** The directories of this worker's other turns that used a tool at the same time. */
  sharedWith: Schema.Array(Schema.String),
})
export type TurnEnd = typeof TurnEnd.Type

const turnId = Schema.String

const EventsRequest = Schema.Struct({
  turnId,
  after: Schema.Number,
  /** For a reader that redraws seldom: after a message's first words, its drafts may come this many ms apart. */
  draftGap: Schema.optional(Schema.Number),
})
export type EventsRequest = typeof EventsRequest.Type

export const TURN_CALLS = [
  /** Returns once the turn has its session, which it holds until it has ended or is forgotten. No prompt goes yet. */
  Rpc.make("OpenTurn", { payload: TurnRequest, error: MachineError }),
  /**
   * Opens a turn and gives it its prompt in one call, which returns at once. That is noted on the machine's disk first,
   * so a repeat fails with `UnknownTurn` if a worker that has since gone took it. `worktree` must lead to `cwd`.
   */
  Rpc.make("SendTurn", {
    payload: { ...TurnRequest.fields, prompt: Prompt, worktree: Schema.optional(Checkout) },
    error: Schema.Union(MachineError, UnknownTurn, Misplaced),
  }),
  /** Sends the prompt, unless the turn has had one, or was stopped. */
  Rpc.make("StartTurn", { payload: { turnId, prompt: Prompt }, error: UnknownTurn }),
  /** What follows the number `after`, up to and with `Completed`. */
  Rpc.make("Events", {
    payload: EventsRequest,
    success: JournalEntry,
    error: UnknownTurn,
    stream: true,
  }),
  Rpc.make("Respond", { payload: { turnId, requestId: Schema.String, reply: ReplySchema }, error: UnknownTurn }),
  /** A repeat with the same `steerId` gives the first one's outcome, until that id is forgotten. */
  Rpc.make("Steer", {
    payload: { turnId, steerId: Schema.String, prompt: Prompt },
    success: SteerOutcome,
    error: UnknownTurn,
  }),
  /** False if the turn's engine cannot take that level mid-turn. A turn that has ended needs none, and gives true. */
  Rpc.make("SetLevel", { payload: { turnId, ...LevelSettings.fields }, success: Schema.Boolean, error: UnknownTurn }),
  /** The turn then completes as `cancelled`, within seconds even if its engine does not answer. */
  Rpc.make("Stop", { payload: { turnId } }),
  /** Waits until the turn has its first snapshot, has gone on without one, or has ended. With `soFar` it does not wait. */
  Rpc.make("StartOfTurn", {
    payload: { turnId, soFar: Schema.optional(Schema.Boolean) },
    success: TurnStart,
    error: UnknownTurn,
  }),
  /** Waits for a prompted turn to end, and for its snapshot. The last few are still known after `Forget`. */
  Rpc.make("EndOfTurn", { payload: { turnId }, success: TurnEnd, error: UnknownTurn }),
  /** Drops turns and steers whose outcome the bridge has stored. A turn that is still going is stopped, unless it is a terminal's. */
  Rpc.make("Forget", { payload: { ids: Schema.Array(Schema.String) } }),
] as const
