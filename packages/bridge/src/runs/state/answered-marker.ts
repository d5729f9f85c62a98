import { FileSystem } from "@effect/platform/FileSystem"
import { Configuration, statePath } from "@untether/config"
import { Effect } from "effect"
import type { Job } from "../../routing/job.ts"

/**
 * Says that a job has been answered, for as long as the store cannot. It is an empty file, which a full disk usually
 * still takes, so the next start knows even if the bridge was stopped before there was room.
 */
export const answeredMarker = Effect.fnUntraced(function* ({ id }: Job) {
  const fs = yield* FileSystem
  const file = statePath(yield* Configuration, `-answered-${encodeURIComponent(id)}`)
  return {
    set: Effect.ignoreLogged(Effect.scoped(fs.open(file, { flag: "w", mode: 0o600 }))),
    isSet: Effect.orElseSucceed(fs.exists(file), () => false),
    clear: Effect.ignore(fs.remove(file)),
  }
})
