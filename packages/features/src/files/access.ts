import { type Context, describeContext, type Place, problem, Router, requireAdmin } from "@untether/bridge/api"
import type { Message } from "@untether/chat"
import { Configuration } from "@untether/config"
import { type Fence, Workspace } from "@untether/machine"
import { Effect } from "effect"

/** The directory that a transfer is confined to. */
export interface Site {
  readonly context: Context
  /** `shop @fix/cart`. */
  readonly label: string
  readonly fence: Fence
}

export const fileSettings = Effect.gen(function* () {
  return (yield* (yield* Configuration).current).chat.files
})

export const requireAccess = Effect.fnUntraced(function* (place: Place) {
  const { enabled, allowed_user_ids: allowed } = yield* fileSettings
  if (!enabled) return yield* problem("File transfer is switched off. Set `files.enabled = true` in the config.")
  if (allowed.length === 0) return yield* requireAdmin(place)
  if (!allowed.includes(place.sender ?? ""))
    return yield* problem("You may not transfer files. Ask to be added to `files.allowed_user_ids`.")
})

/** Fails for a directory that no transfer may use, such as the config's own. */
export const fenceAround = Effect.fnUntraced(function* (root: string) {
  const fence: Fence = { root, denyGlobs: (yield* fileSettings).deny_globs }
  yield* Effect.mapError((yield* Workspace).checkFence(fence), ({ message }) => problem(message))
  return fence
})

export const siteOf = Effect.fnUntraced(function* (context: Context) {
  const label = describeContext(yield* (yield* Configuration).current, context)
  if (label === undefined)
    return yield* problem("Files need a project. Choose one with `/ctx set <project>`, or name it as `/<project>`.")
  return { context, label, fence: yield* fenceAround(yield* (yield* Router).directoryOf(context)) } satisfies Site
})

/** Where a message's directives, or else its place, point; and what follows the directives. */
export const locate = Effect.fnUntraced(function* (place: Place, said: Pick<Message, "text" | "replyTo">) {
  const { context, prompt } = yield* (yield* Router).resolve(place, said)
  return { site: yield* siteOf(context.value), rest: prompt }
})
