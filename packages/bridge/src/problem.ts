import { Data } from "effect"

/** Something that a person asked for cannot be done. The message says why, and what to do instead. */
export class Problem extends Data.TaggedError("Problem")<{ readonly message: string }> {}

export const problem = (message: string) => new Problem({ message })
