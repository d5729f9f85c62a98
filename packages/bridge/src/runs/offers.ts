import type { Button } from "@untether/chat"
import { Duration, Effect, Schema } from "effect"
import { newId } from "../ids.ts"
import { Job } from "../routing/job.ts"
import { collection } from "../store/collection.ts"

export interface Alternative {
  readonly label: string
  readonly job: Job
}

/** Jobs that wait behind a button, such as Resume, across restarts. Of a set of alternatives only one can be taken. */
export class Offers extends Effect.Service<Offers>()("untether/Offers", {
  effect: Effect.map(collection("offers", Schema.Array(Job), Duration.days(30)), (records) => ({
    /** A tap goes to the command named `prefix`; the usual one starts the job. */
    make: (
      chat: string,
      alternatives: ReadonlyArray<Alternative>,
      prefix = "offer",
    ): Effect.Effect<ReadonlyArray<Button>> => {
      if (alternatives.length === 0) return Effect.succeed([])
      const id = newId()
      const buttons = alternatives.map(({ label }, index) => ({ label, data: `${prefix}:${index}:${id}` }))
      return Effect.as(
        records.set(
          chat,
          id,
          alternatives.map(({ job }) => job),
        ),
        buttons,
      )
    },
    take: (chat: string, id: string, action: string) =>
      Effect.map(records.take(chat, id), (jobs) => jobs?.[Number(action)]),
  })),
}) {}
