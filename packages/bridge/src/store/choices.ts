import type { Address } from "@untether/chat"
import { Effect, Schema, Struct } from "effect"
import { collection } from "./collection.ts"
import { Database } from "./database.ts"

/** What was chosen in one chat or topic: `project`, `branch`, and settings by `<name>` or `<engine>.<name>`. */
export const Choices = Schema.Record({ key: Schema.String, value: Schema.UndefinedOr(Schema.String) })
export type Choices = typeof Choices.Type

export class ChoiceStore extends Effect.Service<ChoiceStore>()("untether/ChoiceStore", {
  effect: Effect.gen(function* () {
    const { transaction } = yield* Database
    const records = yield* collection("choices", Choices)
    const get = ({ chat, topic = "" }: Address) => Effect.map(records.get(chat, topic), (found): Choices => found ?? {})
    const update = (scope: Address, change: (choices: Choices) => Choices) =>
      transaction(Effect.flatMap(get(scope), (now) => records.set(scope.chat, scope.topic ?? "", change(now))))
    return {
      get,
      update,
      /** For a topic that was deleted. Its settings stay, since work that was sent there may still have to run. */
      unbind: (topic: Address) => update(topic, (choices) => Struct.omit(choices, "project", "branch", "title")),
      topicsOf: (chat: string) =>
        Effect.map(records.list(chat), (found) =>
          found.flatMap(({ key, value }) => (key === "" ? [] : [{ topic: key, choices: value }])),
        ),
    }
  }),
}) {}
