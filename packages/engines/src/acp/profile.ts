import type { ActionDetail, Bounds, EngineError, Level, Request, Turns, Usage } from "@untether/core"
import type { Effect, Scope } from "effect"
import type { Requests } from "./requests.ts"
import type { ToolCall, Update } from "./schema.ts"

/** All that has been said of a tool call so far. `name` is the first title that it had. */
export type Call = ToolCall & { readonly name?: string | undefined }

/** A live session, as a side channel sees it. */
export interface SideChannelContext {
  readonly sessionId: string
  readonly requests: Requests
  readonly report: (id: string, detail: ActionDetail) => Effect.Effect<void>
  /** Waits briefly until ACP has reported this tool call, and so all that the agent said before it. */
  readonly callReported: (callId: string) => Effect.Effect<void>
  /** Repeats a cancel, if one was asked for. */
  readonly repeatCancel: Effect.Effect<void>
  readonly guard: Turns["guard"]
}

/** What an agent tells of a session by other means than ACP. */
export interface SideChannel {
  readonly beginTurn: Effect.Effect<void>
  /** `status` is the provider's, if it failed the turn. */
  readonly endTurn: (ranToItsEnd: boolean) => Effect.Effect<{
    readonly usage: Usage
    readonly status?: number | undefined
    readonly mark?: string | undefined
  }>
  /** Whether this message is a compaction's summary, and so not meant for the person. */
  readonly isSummary: (messageId: string) => boolean
}

/** How one agent differs from the next. */
export interface Profile {
  readonly id: string
  readonly title: string
  /** The modes that hold each level, best first. With none on offer the level is refused, unless it is `full`. */
  readonly modes: Readonly<Record<Level, ReadonlyArray<string>>>
  /** Where a session goes when nothing is chosen, if not where it began. */
  readonly defaults?: { readonly model?: string | undefined; readonly reasoning?: string }
  /** A second prompt joins the running turn. */
  readonly steers?: boolean
  /** Whether a typed prompt may go as it is. Otherwise it is kept from being read as a command. */
  readonly canSendAsIs?: (text: string) => boolean
  /** Puts an update in its standard form. */
  readonly normalise?: (update: Update) => Update
  /** What a call shows as, if anything yet. */
  readonly describe: (call: Call, cwd: string) => ActionDetail | undefined
  /** What a permission request asks. Without this, requests come by the side channel. */
  readonly request?: (call: Call, cwd: string) => Effect.Effect<Request>
  /** Given the session's requests as it opens, by an agent that also raises them by another way. */
  readonly attach?: (requests: Requests) => void
  /** Whether every call that can write goes through `Requests.beforeCall`, with nothing of the user's able to write first. */
  readonly gatesWrites?: () => boolean
  /** Asked before each turn below `full`: how the agent falls short of the level. It fails if the turn must not run. */
  readonly warning?: (bounds: Bounds) => Effect.Effect<string | undefined, EngineError>
  readonly sideChannel?: (conversation: SideChannelContext) => Effect.Effect<SideChannel, never, Scope.Scope>
  /** A value that changes whenever anyone adds to the stored session. */
  readonly revision?: (sessionId: string) => Effect.Effect<string>
}
