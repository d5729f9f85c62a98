import type { Action, Prompt, Session, Settings } from "@untether/core"
import { assertLawful } from "@untether/testkit/contract"
import { Effect, Stream } from "effect"

/** A PNG of one pixel. */
export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="

/** Runs one turn to its end, reacting to actions as they start. `details` are those of the finished actions. */
export const run = Effect.fnUntraced(function* (
  session: Session,
  prompt: string | Prompt,
  settings?: Settings,
  react: (action: Action) => Effect.Effect<unknown> | false = () => false,
) {
  const events = yield* session.run(typeof prompt === "string" ? { text: prompt } : prompt, settings).pipe(
    Stream.tap((event) => (event._tag === "Action" && event.phase === "started" && react(event)) || Effect.void),
    Stream.runCollect,
  )
  const details = [...events].flatMap((event) =>
    event._tag === "Action" && event.phase === "completed" ? [event.detail] : [],
  )
  return { ...assertLawful(events), details }
})
