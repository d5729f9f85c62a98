import { Bindings, ChoiceStore, type Context, describeContext, type Place, Router, scopeOf } from "@untether/bridge/api"
import { counted, lines, sentence } from "@untether/chat"
import { Effect } from "effect"

/**
 * Takes this chat or topic off a branch whose worktree has gone, and says where its next message runs. Other topics
 * stay bound, so that none finds itself in the main checkout unawares.
 */
export const leaveBranch = Effect.fnUntraced(function* (place: Place, { project, branch }: Context) {
  const router = yield* Router
  const choices = yield* ChoiceStore
  const { config } = yield* router.surroundings(place)
  const isBound = (bound: Context) => bound.project === project && bound.branch === branch
  const scope = scopeOf(config, place)
  const standing = router
    .resolve(place)
    .pipe(Effect.match({ onSuccess: ({ context }): Context => context.value, onFailure: (): Context => ({}) }))
  if (isBound(yield* standing)) yield* (yield* Bindings).bind(scope, { project })
  const now = yield* standing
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
