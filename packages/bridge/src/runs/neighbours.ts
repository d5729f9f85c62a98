import { isInside, realLocation } from "@untether/core"
import { Effect } from "effect"

/** Whether work in any of the other directories can reach files in this one. */
export const overlaps = (directory: string, others: Iterable<string>) =>
  Effect.exists(others, (other) =>
    Effect.zipWith(realLocation(directory), realLocation(other), (a, b) => isInside(a, b) || isInside(b, a)),
  )
