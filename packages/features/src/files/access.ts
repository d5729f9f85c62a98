import {
  type Context,
  type MachineHandle,
  type MachineRef,
  type Place,
  problem,
  Router,
  requireAdmin,
  workspaceFor,
} from "@untether/bridge/api"
import type { Message } from "@untether/chat"
import { Configuration } from "@untether/config"
import type { Fence } from "@untether/machine"
import { Effect } from "effect"
import { describeFolder } from "../where.ts"

/** The directory that a transfer is confined to, with the workspace of its machine. */
export interface Enclosure {
  readonly workspace: MachineHandle["workspace"]
  readonly fence: Fence
}

export interface Site extends Enclosure {
  readonly context: Context & MachineRef
  /** `shop @fix/cart`. */
  readonly label: string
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
export const fenceAround = Effect.fnUntraced(function* (workspace: MachineHandle["workspace"], root: string) {
  const fence: Fence = { root, denyGlobs: (yield* fileSettings).deny_globs }
  yield* Effect.mapError(workspace.checkFence(fence), ({ message }) => problem(message))
  return { workspace, fence } satisfies Enclosure
})

/** With `forRun`, no project is needed: the files go to the start folder, where the run that reads them will be. */
export const siteOf = Effect.fnUntraced(function* (context: Context, { forRun = false } = {}) {
  if (context.project === undefined && !forRun)
    return yield* problem("Files need a project. Choose one with `/ctx set <project>`, or name it as `/<project>`.")
  const { machine, directory } = yield* (yield* Router).folderOf(context)
  const enclosure = yield* fenceAround(yield* workspaceFor({ machine }), directory)
  return {
    context: { machine, project: context.project, branch: context.branch, folder: context.folder },
    label: describeFolder(yield* (yield* Configuration).current, context) ?? "./",
    ...enclosure,
  } satisfies Site
})

/** Where a message's directives, or else its place, point; and what follows the directives. */
export const locate = Effect.fnUntraced(function* (
  place: Place,
  said: Pick<Message, "text" | "replyTo">,
  options?: Parameters<typeof siteOf>[1],
) {
  const { context, prompt, machine, guess } = yield* (yield* Router).resolve(place, said)
  if (guess) return yield* problem(`The machine \`${machine}\` is not answering. Try again when it is back.`)
  return { site: yield* siteOf(context.value, options), rest: prompt }
})
