import { type Settings, startingLevel } from "@untether/core"
import { Effect } from "effect"
import { isOn } from "../settings/resolve.ts"
import { briefing } from "./briefing.ts"
import { Extensions } from "./hooks/extensions.ts"
import { type LevelSource, levelNow } from "./level.ts"

/** How a turn in this session would run now. */
export const turnSettings = Effect.fnUntraced(function* (job: LevelSource, sessionId: string | undefined) {
  const { config, resolved, allowance } = yield* levelNow(job, sessionId)
  const { permissions, strict, askEdits } = allowance
  const extras = (yield* Extensions).all.map((hooks) => hooks.briefing?.(config))
  const settings: Settings = {
    level: startingLevel(permissions),
    strict,
    askEdits,
    model: resolved.model.value,
    reasoning: resolved.reasoning.value,
    instructions: briefing(config, isOn(resolved.questions), extras),
  }
  return { resolved, allowance, settings }
})
