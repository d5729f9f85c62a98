import { Effect } from "effect"
import { type Place, sameAddress } from "../routing/place.ts"
import type { Route } from "../routing/route.ts"
import { Router } from "../routing/router.ts"
import { sessionKeyOf } from "../runs/job.ts"
import { levelNow } from "../runs/level.ts"
import { RunQueue } from "../runs/queue.ts"
import { History } from "../store/history.ts"
import { SessionStore } from "../store/sessions.ts"

/** The session that a person here is working in: the stored one or, where none is kept, the one that ran last. */
const currentSession = Effect.fnUntraced(
  function* (place: Place, route: Route) {
    const key = sessionKeyOf(yield* (yield* Router).target(place, route, { existingOnly: true }))
    if (key) return yield* (yield* SessionStore).get(key)
    const running = (yield* RunQueue)
      .all()
      .findLast(({ job, status }) => status.session && sameAddress(job.place.at, place.at))
    return (running?.status ?? (yield* (yield* History).latest(place.at)))?.sessionId
  },
  Effect.orElseSucceed(() => undefined),
)

/** The level that an approved plan has taken the current session to, if it has left the one that was chosen. */
export const levelAfterPlan = Effect.fnUntraced(function* (place: Place, route: Route) {
  const chosen = route.settings.permissions.value
  if (chosen !== "plan" && chosen !== "plan-auto") return undefined
  const { allowance } = yield* levelNow({ place, engine: route.engine.value }, yield* currentSession(place, route))
  return allowance.permissions === chosen ? undefined : allowance.permissions
})
