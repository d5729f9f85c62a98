import { Data } from "effect"

export const USAGE = 2
/** `EX_CONFIG` of sysexits.h. */
export const MISCONFIGURED = 78
export const INTERRUPTED = 130

/** Ends the command with this code. An empty message means that all has been said. Any other failure exits 1. */
export class Quit extends Data.TaggedError("Quit")<{ readonly code: number; readonly message: string }> {}

export const quit = (code: number, message = "") => new Quit({ code, message })

/** Ends the command so that it starts again, with these arguments. */
export class Restart extends Data.TaggedError("Restart")<{ readonly args: ReadonlyArray<string> }> {}
