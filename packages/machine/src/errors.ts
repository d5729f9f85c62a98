import { Schema } from "effect"

/** The machine could not do what was asked. The message is for the chat. */
export class MachineError extends Schema.TaggedError<MachineError>()("MachineError", { message: Schema.String }) {}

/** No worker has this turn: it was forgotten, or the worker that ran it has died. */
export class UnknownTurn extends Schema.TaggedError<UnknownTurn>()("UnknownTurn", { turnId: Schema.String }) {}
