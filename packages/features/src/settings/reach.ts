import { Bot, managesTopics, type Place, scopeOf } from "@untether/bridge/api"
import { Configuration } from "@untether/config"
import { Effect } from "effect"

/** Where a choice that is made in this place applies, in words. One made in a forum's General reaches its topics. */
export const reachOf = Effect.fnUntraced(function* (place: Place) {
  const config = yield* (yield* Configuration).current
  if (scopeOf(config, place).topic !== undefined) return "this topic"
  if (place.at.topic !== undefined) return "this chat and every topic in it"
  const hasTopics = place.chatKind === "private" ? (yield* Bot).privateTopics : managesTopics(config, place)
  return hasTopics ? "this chat and every topic that has not chosen its own" : "this chat"
})

export const reachesTopics = (reach: string) => reach !== "this chat" && reach !== "this topic"
