import type { ActionDetail, EngineCommand } from "@untether/core"

/** For an engine that does not list this among its own commands. */
export const COMPACT: EngineCommand = { name: "compact", description: "Shorten the conversation" }

export const COMPACTING: ActionDetail = { kind: "notice", text: "Compacting the conversation" }

/** The answer of a turn that did nothing else. */
export const COMPACTED = "Compacted the conversation."
