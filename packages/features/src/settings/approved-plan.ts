import {
  engineOf,
  History,
  levelNow,
  type Place,
  type Route,
  Router,
  Runs,
  SessionStore,
  sessionKeyOf,
} from "@untether/bridge/api"
import { sameAddress } from "@untether/chat"
import { Effect } from "effect"

/** The session that a person here is working in: the stored one or, where none is kept, the one that ran last. */
export const currentSession = Effect.fnUntraced(
  function* (place: Place, route: Route) {
    const key = sessionKeyOf(yield* (yield* Router).target(place, route, { existingOnly: true }))
    if (key) return yield* (yield* SessionStore).get(key)
    const running = (yield* Runs)
      .all()
      .findLast(({ job, status }) => status.phase === "working" && sameAddress(job.place.at, place.at))
    return (running?.status ?? (yield* (yield* History).latest(place.at)))?.sessionId
  },
  Effect.orElseSucceed(() => undefined),
)

/** The level that an approved plan has taken the current session to, if it has left the one that was chosen. */
export const levelAfterPlan = Effect.fnUntraced(function* (place: Place, route: Route) {
  const chosen = route.settings.permissions.value
  if (chosen !== "plan" && chosen !== "plan-auto") return undefined
  const { allowance } = yield* levelNow({ place, ...engineOf(route) }, yield* currentSession(place, route))
  return allowance.permissions === chosen ? undefined : allowance.permissions
})
