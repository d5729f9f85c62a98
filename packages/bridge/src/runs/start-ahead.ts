import { Effect } from "effect"
import { Engines } from "../machines/engines.ts"
import { Machines } from "../machines/machines.ts"
import { sessionKeyOf } from "../routing/job.ts"
import type { Place } from "../routing/place.ts"
import { Router } from "../routing/router.ts"
import { SessionStore } from "../store/sessions.ts"
import { Extensions } from "./hooks/extensions.ts"
import { turnSettings } from "./turn-settings.ts"

/** Gets the engine ready for the plain message that is likely to come here next. Any obstacle waits for that message. */
export const startAhead = Effect.fnUntraced(function* (place: Place) {
  const router = yield* Router
  const routed = yield* router.resolve(place)
  const machines = yield* Machines
  // Worktrees are made on demand, not on a guess.
  const target = yield* machines.unlessAway(
    routed,
    router.target(place, routed, { existingOnly: true }),
    () => undefined,
  )
  if (!target) return
  const key = sessionKeyOf(target)
  const resume = key && (yield* (yield* SessionStore).get(key))
  const { settings } = yield* turnSettings(target, resume)
  const { id: engine } = yield* (yield* Engines).runner(target.engine)
  const snapshots = (yield* Extensions).needSnapshots()
  yield* machines.on(target).calls.Warm({ engine, cwd: target.directory, resume, settings, snapshots })
}, Effect.ignore)
