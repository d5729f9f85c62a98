import { type TopicsProblem, Transport } from "@untether/chat"
import { type Config, Configuration } from "@untether/config"
import { Effect } from "effect"
import { throughOutages } from "../delivery/sender.ts"
import { Engines } from "../machines/engines.ts"
import { problem } from "../problem.ts"
import { topicChats } from "../routing/place.ts"

export const checkDefaultEngine = Effect.gen(function* () {
  const engines = yield* Engines
  const { default_engine, machines } = yield* (yield* Configuration).current
  const known = yield* engines.get(default_engine)
  // With other machines, the bridge's own need have no engine at all.
  if (known.runner._tag === "Right" && Object.keys(machines).length > 0) return
  const obstacle = engines.obstacle(known)
  if (obstacle) return yield* problem(`${obstacle.message} Or choose another engine as \`default_engine\`.`)
})

/** What stands in the way of topics, in every chat that is to have them. */
export const topicsProblems = <E>(
  config: Config,
  check: (chat: string) => Effect.Effect<TopicsProblem | undefined, E>,
) => {
  const chats = topicChats(config)
  const noChats: TopicsProblem = {
    severity: "error",
    message:
      'Topics are on for project chats, but no project has a `chat_id`. Give one a chat, or set `topics.scope = "main"`.',
  }
  if (config.chat.topics.enabled && chats.length === 0) return Effect.succeed([noChats])
  return Effect.map(Effect.forEach(chats, check, { concurrency: 4 }), (found) =>
    found.filter((each) => each !== undefined),
  )
}

/** Fails on an error, and returns the warnings. */
export const checkTopics = Effect.gen(function* () {
  const transport = yield* Transport
  const config = yield* (yield* Configuration).current
  const found = yield* topicsProblems(config, (chat) => Effect.orDie(throughOutages(transport.checkTopics(chat))))
  const error = found.find(({ severity }) => severity === "error")
  return error ? yield* problem(error.message) : found.map(({ message }) => message)
})
