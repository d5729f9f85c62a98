import { randomUUID } from "node:crypto"
import { Configuration } from "@untether/config"
import { reap } from "@untether/core"
import { Effect, Schema } from "effect"
import { collection, NO_CHAT } from "../store/collection.ts"

/**
 * The mark that processes carry when the bridge itself starts them. It is stored before the first of them starts and removed after the
 * last has ended, so a mark found at start-up is what a crash left behind.
 */
export class ProcessOwner extends Effect.Service<ProcessOwner>()("untether/ProcessOwner", {
  scoped: Effect.gen(function* () {
    const { path } = yield* Configuration
    const marks = yield* collection("process-marks", Schema.String)
    for (const { key, value: configPath } of yield* marks.list()) {
      // A mark in a database that was copied from another config may belong to a bridge that is still running.
      if (configPath === path) yield* reap(key)
      yield* marks.remove(NO_CHAT, key)
    }
    const mark = randomUUID()
    yield* Effect.acquireRelease(marks.set(NO_CHAT, mark, path), () =>
      Effect.catchAllDefect(marks.remove(NO_CHAT, mark), Effect.logWarning),
    )
    return { mark }
  }),
}) {}
