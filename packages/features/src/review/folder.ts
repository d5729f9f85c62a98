import { type Call, checkoutOf, machineFor, type Origin, origins, Router } from "@untether/bridge/api"
import { Configuration } from "@untether/config"
import type { GitFolder } from "@untether/machine"
import { Effect } from "effect"

/**
 * The directory that a message with these directives would run in, and where a reply to the answer should lead. Only
 * a binding makes its worktree here: a mistyped name, or a reply to an old message, must not make a branch.
 */
export const folderMeant = Effect.fnUntraced(function* ({ place, message: { replyTo } }: Call, directives = "") {
  const router = yield* Router
  const route = yield* router.resolve(place, { text: directives, replyTo })
  const existingOnly = ["directive", "reply"].includes(route.context.source)
  const { machine, directory, project, branch, folder } = yield* router.target(place, route, { existingOnly })
  const replied = replyTo && (yield* (yield* origins).get(place.at.chat, replyTo.id))
  const isSameFolder =
    replied?.machine === machine &&
    replied?.project === project &&
    replied?.branch === branch &&
    replied?.folder?.directory === folder?.directory
  const origin: Origin = { ...(isSameFolder && replied), machine, project, branch, folder, about: undefined }
  return { directory, origin, rest: route.prompt }
})

/** A run directory, with all that the machine needs of the config to work on its branch. */
export const gitFolderOf = Effect.fnUntraced(function* (directory: string, { machine, project: alias }: Origin) {
  yield* (yield* Router).requireUnmoved({ machine, project: alias })
  const { projects, chat } = yield* (yield* Configuration).current
  const project = alias === undefined ? undefined : projects[alias]
  return {
    directory,
    project: project && checkoutOf(project, yield* (yield* machineFor(project)).home),
    denyGlobs: chat.files.deny_globs,
    outbox: chat.files.outbox_dir,
  } satisfies GitFolder
})
