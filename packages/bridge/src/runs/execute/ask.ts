import { Effect } from "effect"
import { Cards } from "../../requests/cards.ts"
import { cardId, type OpenRequest } from "../../requests/open-request.ts"
import { RunQueue } from "../queue.ts"
import { Input } from "../step/messages.ts"
import { findCard } from "../step/requests.ts"
import { type LiveRun, report } from "../writer.ts"
import { askerOf } from "./writes.ts"

/** Keeps a card before the person until it is settled: shown if it is not yet, with reminders, and again if it goes. */
export const keepCardShown = Effect.fnUntraced(function* (run: LiveRun, open: OpenRequest) {
  const { view, activity } = run
  const cards = yield* Cards
  const id = cardId(open)
  const current = () => findCard(view.status, id)
  for (let showing = open.messageIds.length > 0; current(); showing = false) {
    if (!showing) {
      const messageIds = yield* cards.show(askerOf(view), current() ?? open)
      yield* report(run, Input.CardShown({ cardId: id, messageIds }))
    }
    const { at } = view.job.place
    yield* Effect.raceFirst(
      cards.remind(view.job.engine, at, () => current() ?? open),
      view.until(({ job }) => !current() || job.place.at.chat !== at.chat),
    )
  }
  // The time that a person took is no silence of the engine's.
  activity.lastSignAt = (yield* Effect.clock).unsafeCurrentTimeMillis()
})

/** Tells a queued run when the request that it was typed behind has been settled. */
export const watchCardAhead = Effect.fnUntraced(function* (run: LiveRun) {
  const { behindCard = "" } = run.view.status
  const ahead = (yield* RunQueue).active(run.view.lane)?.view
  if (ahead) yield* ahead.until((status) => !findCard(status, behindCard))
  yield* report(run, Input.CardAheadSettled())
})
