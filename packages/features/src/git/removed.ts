import { Bindings, ChoiceStore, type Context, describeContext, type Place, scopeOf } from "@untether/bridge/api"
import { counted, lines, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Effect } from "effect"
import { plainRoute } from "../where.ts"

/**
 * Takes this chat or topic off a branch whose worktree has gone, and says where its next message runs. Other topics
 * stay bound, so that none finds itself in the main checkout unawares.
 */
export const leaveBranch = Effect.fnUntraced(function* (place: Place, { project, branch }: Context) {
  const choices = yield* ChoiceStore
  const config = yield* (yield* Configuration).current
  // A terminal may have worked in a worktree that no binding leads to.
  const isBound = (bound: Context) => branch !== undefined && bound.project === project && bound.branch === branch
  const scope = scopeOf(config, place)
  const current = Effect.map(plainRoute(place), (route): Context => route?.context.value ?? {})
  if (isBound(yield* current)) yield* (yield* Bindings).bind(scope, { project })
  const now = yield* current
  const next = describeContext(config, now)
  const own = now.branch === undefined ? ", in its own checkout" : ""

  const topics = (yield* choices.topicsOf(scope.chat)).filter((topic) => isBound(topic.choices)).length
  const others = [
    isBound(yield* choices.get({ chat: scope.chat })) && "the chat itself",
    topics > 0 && counted(topics, "topic"),
  ]
  const still = others.filter(Boolean).join(" and ")
  return lines(
    next && sentence(`Your next message runs in \`${next}\`${own}.`),
    still && sentence(`Still bound to \`${branch}\`: ${still}. A message there makes the worktree again.`),
  )
})
