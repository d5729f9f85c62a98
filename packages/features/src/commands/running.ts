import { Extensions } from "@untether/bridge/api"
import { Effect } from "effect"

/** What features are doing in a chat outside any run, oldest first. */
export const runningIn = Effect.fnUntraced(function* (chat: string) {
  const lists = yield* (yield* Extensions).each((hooks) => hooks.running?.(chat))
  return lists.flat().sort((a, b) => a.startedAt - b.startedAt)
})
