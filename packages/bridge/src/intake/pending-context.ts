import { type Message, sameAddress } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Prompt } from "@untether/core"
import { Clock, Duration, Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import type { Arrival } from "../routing/arrival.ts"
import { withContext } from "../routing/job.ts"
import type { Place } from "../routing/place.ts"
import { checkSize, Runs } from "../runs/runs.ts"
import { collection } from "../store/collection.ts"

const KEPT_FOR = Duration.minutes(10)

/** Sets off text that somebody else wrote, so that neither the agent nor its CLI takes it for the user's words. */
export const quoted = (heading: string, text: string) =>
  text && `[${heading}]\n${text.replace(/^(?!(?<=\r)\n)/gm, "> ")}`

export const sharedText = ({ shared }: Message) => quoted(`Shared ${shared?.kind}`, shared?.text ?? "")

/** Forwards and captionless pictures: never prompts themselves, they go with the prompt just before or next after. */
export class PendingContext extends Effect.Service<PendingContext>()("untether/PendingContext", {
  effect: Effect.gen(function* () {
    const configuration = yield* Configuration
    const delivery = yield* Delivery
    const runs = yield* Runs
    const kept = yield* collection("material", Prompt, KEPT_FOR)
    const keyOf = ({ at, sender }: Place) => `${at.topic ?? ""} ${sender}`

    /** When more may still follow something that arrives now. */
    const openUntil = Effect.zipWith(
      Clock.currentTimeMillis,
      configuration.current,
      (now, { chat }) => now + chat.forward_coalesce_s * 1000,
    )

    /** The sender's prompt of a moment ago, if it has not been answered yet. */
    const recentPrompt = (place: Place) =>
      Effect.map(Clock.currentTimeMillis, (now) =>
        runs
          .all()
          .findLast(
            ({ job, status }) =>
              sameAddress(job.place.at, place.at) &&
              job.place.sender === place.sender &&
              (status.openUntil ?? 0) > now &&
              !status.stop,
          ),
      )

    const keep = Effect.fnUntraced(function* ({ place, message }: Arrival, context: Prompt) {
      const earlier = yield* kept.get(place.at.chat, keyOf(place))
      const all = withContext(earlier ?? { text: "" }, context)
      yield* checkSize(all)
      yield* kept.set(place.at.chat, keyOf(place), all)
      const told = `📎 Kept. It goes with your next message, if that comes within ${Duration.toMinutes(KEPT_FOR)} minutes.`
      if (!earlier) yield* delivery.say(place.at, told, { replyTo: message.id, silent: true })
    })

    return {
      openUntil,
      recentPrompt,
      add: Effect.fnUntraced(function* (arrival: Arrival, context: Prompt) {
        const run = yield* recentPrompt(arrival.place)
        if (!run) return yield* arrival.once(keep(arrival, context))
        const added = runs.amend(
          run,
          { prompt: withContext(run.job.prompt, context), typed: run.job.typed },
          yield* openUntil,
        )
        yield* arrival.once(Effect.unlessEffect(keep(arrival, context), added))
      }),
      take: (place: Place) => kept.take(place.at.chat, keyOf(place)),
    }
  }),
}) {}
