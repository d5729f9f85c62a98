// The disk is read synchronously, in slices: a promise for each of 20,000 files would take several times as long.
import { lstatSync, type Stats } from "node:fs"
import { setImmediate } from "node:timers/promises"
import { isPlaceholder } from "@untether/core"
import { native } from "./names.ts"

const SLICE = 1000

/** `undefined` for a path that is not there, is in a folder that may not be searched, or is a sandbox's placeholder. */
export const statsOf = (directory: string, path: string): Stats | undefined => {
  try {
    const stats = lstatSync(native(`${directory}/${path}`), { throwIfNoEntry: false })
    return stats && isPlaceholder(path, stats) ? undefined : stats
  } catch {
    return undefined
  }
}

/** Visits items that may grow in number meanwhile, and lets other work run between slices. */
export const inSlices = async <A>(items: Iterable<A>, visit: (item: A) => void) => {
  let count = 0
  for (const item of items) {
    visit(item)
    if (++count % SLICE === 0) await setImmediate()
  }
}
