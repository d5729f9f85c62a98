import { Schema } from "effect"

/** The machine could not do what was asked. The message is for the chat. */
export class MachineError extends Schema.TaggedError<MachineError>()("MachineError", { message: Schema.String }) {}

/** No worker has this turn: it was forgotten, or the worker that ran it has died. */
export class UnknownTurn extends Schema.TaggedError<UnknownTurn>()("UnknownTurn", { turnId: Schema.String }) {}

/** A turn's branch is not checked out where the bridge last heard. Nothing has been started. */
export class Misplaced extends Schema.TaggedError<Misplaced>()("Misplaced", {}) {}

/** The message is for the chat. The reason is for callers that treat some failures in their own way. */
export class WorkspaceError extends Schema.TaggedError<WorkspaceError>()("WorkspaceError", {
  reason: Schema.Literal("missing", "refused", "too-large", "not-a-repository", "expired", "no-room", "failed"),
  message: Schema.String,
}) {}

export const workspaceError = (reason: WorkspaceError["reason"], message: string) =>
  new WorkspaceError({ reason, message })

export const WorkspaceFailure = Schema.Union(WorkspaceError, MachineError)
