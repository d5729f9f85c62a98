// Which chat a session in a terminal belongs to.
import { join } from "node:path"
import { type Config, Configuration } from "@untether/config"
import { isInside } from "@untether/core"
import { Effect } from "effect"
import { machineFor } from "../machines/machines.ts"
import { ChoiceStore } from "../store/choices.ts"
import { History } from "../store/history.ts"
import { type EngineRef, machineOf } from "../store/keys.ts"
import { Moves } from "../store/moves.ts"
import { checkoutOf } from "./folders.ts"
import type { Context } from "./footer-lines.ts"
import { type Place, placeIn } from "./place.ts"

/** The private chat of whoever sits at the desk. Among several allowed users, none is guessed. */
export const deskOwner = ({ desk, chat: { chat_id, allowed_user_ids: allowed } }: Config): string | undefined =>
  (desk.owner_id === undefined ? [chat_id, allowed.length === 1 && allowed[0]] : [desk.owner_id])
    .filter((id) => typeof id === "string")
    .find((id) => allowed.includes(id))

/** A machine's projects, with their folders there. */
export const checkoutsOn = (config: Config, where: Pick<EngineRef, "machine">, home: string) =>
  Object.entries(config.projects).flatMap(([alias, project]) =>
    machineOf(project) === machineOf(where) ? { alias, chat: project.chat_id, ...checkoutOf(project, home) } : [],
  )

/** The project whose folder, or else whose folder of worktrees, is the deepest to hold a path. Two of the second kind are a tie. */
const projectAt = (checkouts: ReturnType<typeof checkoutsOn>, cwd: string) => {
  const holding = (key: "path" | "worktreesDir") =>
    checkouts.filter((each) => isInside(each[key], cwd)).sort((a, b) => b[key].length - a[key].length)
  const [[own], [worktree, next]] = [holding("path"), holding("worktreesDir")]
  if (!worktree || (own && own.path.length >= worktree.worktreesDir.length)) return own
  return worktree.worktreesDir === next?.worktreesDir ? undefined : worktree
}

/** Its project's chat or topic, or else the owner's private chat. Nothing, if it is in no project and has no owner. */
export const deskPlace = Effect.fnUntraced(function* (
  session: EngineRef & { readonly sessionId: string; readonly cwd: string },
) {
  const { machine, sessionId, cwd } = session
  const config = yield* (yield* Configuration).current
  const home = yield* Effect.orElseSucceed((yield* machineFor(session)).home, () => "/")
  const project = projectAt(checkoutsOn(config, session, home), cwd)
  const named = project ? (project.chat ?? config.chat.chat_id) : deskOwner(config)
  if (named === undefined) return undefined
  const chat = (yield* Moves).current(named)

  const last = yield* (yield* History).latestOfSession(session, sessionId)
  const bound = (yield* (yield* ChoiceStore).topicsOf(chat)).filter(
    ({ choices }) => project && choices.project === project.alias,
  )
  const folderOf = (branch: string | undefined) =>
    project && (branch === undefined ? project.path : join(project.worktreesDir, branch))
  const exact = bound.find(({ choices }) => folderOf(choices.branch) === cwd)
  const { topic } = last?.at.chat === chat ? last.at : (exact ?? bound.find(({ choices }) => !choices.branch) ?? {})
  const branch = [exact?.choices.branch, last?.branch].find((each) => each !== undefined && folderOf(each) === cwd)
  const context: Context = {
    project: project?.alias,
    branch,
    ...(folderOf(branch) !== cwd && { folder: { machine, directory: cwd } }),
  }
  return { place: placeIn(config, { chat, topic }) satisfies Place, context }
})
