import { inline, sentence } from "@untether/chat"
import { Duration, Effect, Schema } from "effect"
import { Delivery } from "../../delivery/delivery.ts"
import { LIMITS } from "../../limits.ts"
import { collection } from "../../store/collection.ts"
import { Database } from "../../store/database.ts"
import type { Run } from "../state/run.ts"

/** Passes on an engine's warning, unless this chat has had it. An engine repeats one with every turn that it holds for. */
export const warnOnce = Effect.fnUntraced(function* ({ job, origin }: Run, text: string) {
  const told = yield* collection("warnings", Schema.Null, Duration.days(LIMITS.historyDays))
  const to = job.place.at
  if ((yield* told.get(to.chat, text)) !== undefined) return
  const post = (yield* Delivery).post({ to, origin, body: inline("⚠️ ", sentence(text)), silent: true })
  yield* (yield* Database).transaction(Effect.zipRight(told.set(to.chat, text, null), post))
})
