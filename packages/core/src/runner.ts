import { Data, type Effect, Schema, type Scope, type Stream } from "effect"
import type { Request } from "./actions.ts"
import type { RunEvent } from "./events.ts"
import type { EngineError } from "./failure.ts"
import { Level, type Permissions } from "./levels.ts"
import type { QuotaWindow } from "./usage.ts"

export const Prompt = Schema.Struct({
  text: Schema.String,
  /** `data` is base64. */
  images: Schema.optional(Schema.Array(Schema.Struct({ mimeType: Schema.String, data: Schema.String }))),
  /** Holds text that the user did not type, so it must run no slash command and pull in no `@file`. */
  literal: Schema.optional(Schema.Boolean),
})
export type Prompt = typeof Prompt.Type

/** How a turn runs. It may differ from one turn of a session to the next. */
export const Settings = Schema.Struct({
  level: Level,
  /** The level was chosen for this chat or trigger, so at `ask` the config's own allow rules are withheld. */
  strict: Schema.optional(Schema.Boolean),
  /** Edits ask at `edits`, `sandbox` and `auto` too. */
  askEdits: Schema.optional(Schema.Boolean),
  /** Absent means the engine's own default. */
  model: Schema.optional(Schema.String),
  reasoning: Schema.optional(Schema.String),
  /** A briefing for the agent. */
  instructions: Schema.optional(Schema.String),
  /** For engines that can stop themselves at a cost but tell it only at the end. */
  maxCostUsd: Schema.optional(Schema.Number),
})
export type Settings = typeof Settings.Type

/** The settings that decide what runs unasked. */
export const LevelSettings = Settings.pick("level", "strict", "askEdits")
export type LevelSettings = typeof LevelSettings.Type

export interface SessionOptions {
  readonly cwd: string
  readonly resume?: string | undefined
  /** Go on in a copy of `resume`. */
  readonly fork?: boolean | undefined
  readonly settings: Settings
}

export const ReplySchema = Schema.Union(
  /** For a plan, `level` is where the rest of the turn runs: `edits` unless given. */
  Schema.TaggedStruct("Approve", { level: Schema.optional(Level) }),
  Schema.TaggedStruct("Deny", { reason: Schema.optional(Schema.String) }),
  /** For each question in order, the labels chosen or the text typed. */
  Schema.TaggedStruct("Answer", { answers: Schema.Array(Schema.Array(Schema.String)) }),
)
export type Reply = typeof ReplySchema.Type
export const Reply = Data.taggedEnum<Reply>()

export interface Capabilities {
  /** The levels that it can hold. At any other it refuses to run. */
  readonly levels: ReadonlyArray<Level>
  readonly approvals?: boolean
  /** The model reads the reason given with a denial. */
  readonly denyReason?: boolean
  readonly questions?: boolean
  /** It asks to leave `plan` with a plan request. Otherwise its answer is the plan. */
  readonly plans?: boolean
  readonly steering?: boolean
  readonly images?: boolean
  readonly cost?: boolean
  /** It takes `Settings.instructions` itself. Otherwise they are put before a session's first prompt. */
  readonly instructions?: boolean
  readonly fork?: boolean
  /** The prompt `/compact` shortens its conversation. */
  readonly compact?: boolean
  /** It reports `schedule` actions. */
  readonly schedules?: boolean
}

export const EngineCommand = Schema.Struct({ name: Schema.String, description: Schema.String })
export type EngineCommand = typeof EngineCommand.Type

/** Waits until a call that can write may go ahead. If it may not, this gives the words to refuse it with. */
export type WriteHold = Effect.Effect<string | undefined>

/** A live conversation. `E` is `never` for callers: only an engine's own side may fail. */
export interface Session<E = never> {
  /** One turn, under the settings that the session was opened with unless others are given. */
  readonly run: (prompt: Prompt, settings?: Settings) => Stream.Stream<RunEvent, E>
  /** A prompt is about to come, so it begins what it can without one. That is undone with the scope. */
  readonly expect: (settings: Settings) => Effect.Effect<void, never, Scope.Scope>
  /**
   * For the scope, each tool call that can write waits for `hold` first, whatever the level and the user's rules allow.
   * False, and nothing is held, if something could write unseen, such as a hook of the user's. A slash command may.
   */
  readonly holdWrites: (hold: WriteHold, settings: Settings) => Effect.Effect<boolean, never, Scope.Scope>
  /** Each turn that the engine starts by itself, as a run of its own. */
  readonly unprompted: Stream.Stream<Stream.Stream<RunEvent, E>>
  /** Settles a request. False when it has lapsed or was settled already. */
  readonly respond: (requestId: string, reply: Reply) => Effect.Effect<boolean>
  /** Puts a prompt into the running turn, whose one `Completed` then answers it too. False when it did not go in. */
  readonly steer: (prompt: Prompt) => Effect.Effect<boolean>
  /** Puts the running turn at another level, and lets through the open requests that it covers. False if it cannot. */
  readonly setLevel: (settings: LevelSettings) => Effect.Effect<boolean>
  /** Asks the running turn and its tool to stop. The turn then completes as `cancelled`. */
  readonly interrupt: Effect.Effect<void>
  /** False once the process has died, the session went on elsewhere, or these settings need another launch. */
  readonly reusable: (settings: Settings) => Effect.Effect<boolean>
  /** Background work is under way, which closing the session would end. */
  readonly busy: Effect.Effect<boolean>
  /** The engine's own slash commands and skills, as far as it has told. */
  readonly commands: Effect.Effect<ReadonlyArray<EngineCommand>>
}

export const StoredSession = Schema.Struct({
  id: Schema.String,
  /** Its first prompt, or the name it was given. */
  title: Schema.String,
  /** Epoch milliseconds. */
  updatedAt: Schema.Number,
})
export type StoredSession = typeof StoredSession.Type

export const Model = Schema.Struct({
  id: Schema.String,
  name: Schema.String,
  reasoning: Schema.Array(Schema.String),
  isDefault: Schema.optional(Schema.Boolean),
})
export type Model = typeof Model.Type

export const Inspection = Schema.Struct({
  version: Schema.optional(Schema.String),
  login: Schema.Literal("signed in", "signed out", "unknown"),
  /** When the login lapses, in epoch milliseconds. */
  expiresAt: Schema.optional(Schema.Number),
})
export type Inspection = typeof Inspection.Type

export interface DeviceLogin {
  readonly url: string
  readonly code: string
  readonly finished: Effect.Effect<void, EngineError>
}

/** The place in a session where a turn began. */
export const SessionMark = Schema.Struct({ sessionId: Schema.String, mark: Schema.String })
export type SessionMark = typeof SessionMark.Type

/** What an engine can tell or do outside a turn. Each part is there only if the engine has it. */
export interface Facilities {
  /** What the engine's own config table chooses, older keys included. */
  readonly defaults?: { readonly permissions?: Permissions | undefined; readonly model?: string | undefined }
  /** Sessions of this directory that hold a prompt, terminal ones included, newest first. */
  readonly sessions?: (cwd: string, limit: number) => Effect.Effect<ReadonlyArray<StoredSession>, EngineError>
  /** Stores a new session that holds all that came before the marked turn, and gives its id. The original stays as it is. */
  readonly copySession?: (cwd: string, before: SessionMark) => Effect.Effect<string, EngineError>
  readonly models?: (cwd: string) => Effect.Effect<ReadonlyArray<Model>, EngineError>
  readonly quota?: Effect.Effect<ReadonlyArray<QuotaWindow>, EngineError>
  readonly inspect?: Effect.Effect<Inspection, EngineError>
  /** Fails, with what to install, if its sandbox does not work on this machine. Without this it has no `sandbox` level. */
  readonly checkSandbox?: Effect.Effect<void, EngineError>
  readonly login?: Effect.Effect<DeviceLogin, EngineError, Scope.Scope>
  /** Files and folders that a process reads once, at its start. One started ahead is dropped when they change. */
  readonly startupFiles?: (cwd: string) => ReadonlyArray<string>
}

export interface RunRequest extends Partial<Settings>, Partial<Pick<SessionOptions, "cwd" | "resume">> {
  readonly prompt: string | Prompt
  /** Decides each request. Without it, every request is denied. */
  readonly onRequest?: (request: Request) => Effect.Effect<Reply>
}

/** One configured engine. It is shared, and holds no current run. */
export interface Runner extends Facilities {
  readonly id: string
  readonly capabilities: Capabilities
  readonly open: (options: SessionOptions) => Effect.Effect<Session, never, Scope.Scope>
  /** Open, run, close: all that a simple caller needs. */
  readonly run: (request: RunRequest) => Stream.Stream<RunEvent>
}
