import {
  type Arrival,
  checkoutOf,
  machineFor,
  newId,
  type Origin,
  problem,
  Runs,
  requireAdmin,
  Scheduler,
  Secrets,
  workspaceFor,
} from "@untether/bridge/api"
import { cleanText, counted } from "@untether/chat"
import { Configuration } from "@untether/config"
import { isInside } from "@untether/core"
import type { GitPlan, GitStep } from "@untether/machine"
import { Effect } from "effect"
import { alongWith, type Destination, post } from "../destination.ts"
import { shellRecords } from "../shell/records.ts"
import { folderOf } from "./cards.ts"
import { confirmationView } from "./confirmation-view.ts"
import { proposeCommit, pullRequestMessage } from "./message.ts"
import { type Confirmation, records } from "./records.ts"

/** With the longest lists above it, it still fits one message. */
const LONGEST_MESSAGE = 2000
const ABOUT = "git:"

export const SETTLED = "That has been settled already, or has lapsed."

/** A queued run is no obstacle to a commit or a merge, but would make a removed worktree again. */
export const busyFor = ({ machine }: Origin, step: GitStep) =>
  Effect.map(Runs, (runs) =>
    runs
      .all()
      .flatMap(({ job, state }) =>
        job.machine === machine && (state !== "queued" || step._tag === "Remove") ? job.directory : [],
      ),
  )

/** Names what a message was written for, so that it is not offered for anything else. */
export const draftKey = (plan: GitPlan, { machine, project }: Origin) => {
  const there = machine === undefined ? "" : ` on ${machine}`
  if (plan._tag === "Commit") return `commit ${plan.directory} ${plan.head.branch} ${plan.head.commit}${there}`
  return plan._tag === "PullRequest" ? `pull request ${project} ${plan.push.branch}` : undefined
}

const messageFor = Effect.fnUntraced(function* (chat: string, plan: GitPlan, origin: Origin) {
  const key = draftKey(plan, origin)
  const written = key && (yield* (yield* records).drafts.get(chat, key))
  if (written) return written
  if (plan._tag === "Commit") return yield* proposeCommit(chat, origin, plan)
  return plan._tag === "PullRequest" ? pullRequestMessage(plan.commits) : ""
})

const requireNoProjectIn = Effect.fnUntraced(function* (origin: Origin, worktree: string) {
  const home = yield* (yield* machineFor(origin)).home
  const inside = Object.values((yield* (yield* Configuration).current).projects).find(
    (project) => project.machine === origin.machine && isInside(worktree, checkoutOf(project, home).path),
  )
  if (inside)
    return yield* problem(`The project \`${inside.alias}\` is in that worktree. Take it out of the config first.`)
})

/** A removal spares what was kept, and all that `/sh` runs or left running. */
const outlasting = Effect.fnUntraced(function* (origin: Origin, worktree: string) {
  const { running } = yield* (yield* machineFor(origin)).calls.Jobs({ search: false })
  const kept = running.filter(({ kept, cwd }) => kept && isInside(worktree, cwd)).length
  const commands = (yield* (yield* shellRecords).running.list()).filter(({ value: { origin: its } }) =>
    its.folder
      ? its.machine === origin.machine && isInside(worktree, its.folder.directory)
      : its.project === origin.project && its.branch === origin.branch,
  ).length
  const warning = (count: number, what: string, list: string) =>
    count > 0 ? [`⚠️ ${counted(count, what)} would go on running there with no files. See ${list}.`] : []
  return [...warning(kept, "kept job", "/jobs"), ...warning(commands, "/sh command", "/status")]
})

/** A prompt for a branch makes its worktree if there is none. */
const scheduledOn = Effect.fnUntraced(function* (chat: string, { project, branch }: Origin) {
  const { length } = (yield* (yield* Scheduler).pending(chat)).filter(
    ({ job }) => job.project === project && job.branch === branch,
  )
  return length > 0 ? [`⚠️ ${counted(length, "scheduled prompt")} would make this branch again. See /status.`] : []
})

/** Works out what a step would do now, and asks whether to. */
export const askToConfirm = Effect.fnUntraced(function* (
  destination: Destination,
  { origin, step, side }: Pick<Confirmation, "origin" | "step" | "side">,
  note?: string,
) {
  const { chat } = destination.to
  const folder = yield* folderOf(origin)
  const { plan, state } = yield* (yield* workspaceFor(origin)).planGit({
    folder,
    step,
    busy: yield* busyFor(origin, step),
  })
  if (plan._tag === "Remove") yield* requireNoProjectIn(origin, plan.path)
  const warnings =
    plan._tag === "Remove" ? yield* Effect.all([outlasting(origin, plan.path), scheduledOn(chat, origin)]) : []
  const notes = [note, ...warnings.flat()].filter(Boolean).join("\n")
  const id = newId()
  const confirmation = { origin, folder, step, plan, state, side, message: yield* messageFor(chat, plan, origin) }
  const about = draftKey(plan, origin) && ABOUT + id
  const keep = (yield* records).confirmations.set(chat, id, confirmation)
  yield* post(alongWith(destination, keep), {
    ...confirmationView(id, confirmation, notes),
    origin: { ...origin, about },
  })
})

/** A reply to a confirmation that has a message replaces that message. One that begins with a slash is not meant so. */
export const replaceMessage = Effect.fnUntraced(function* (about: string, { place, message, once }: Arrival) {
  if (!about.startsWith(ABOUT) || /^\s*\/\w+(@\w+)?(\s|$)/.test(message.text)) return undefined
  yield* requireAdmin(place)
  const { chat } = place.at
  const id = about.slice(ABOUT.length)
  const { confirmations, drafts } = yield* records
  const open = Effect.filterOrFail(
    confirmations.get(chat, id),
    (found): found is Confirmation => found !== undefined && !found.started,
    () => problem(`${SETTLED} Send /git to see where things stand.`),
  )
  const confirmation = yield* open
  const written = yield* (yield* Secrets).redact(cleanText(message.text).trim())
  if (written === "" || written.length > LONGEST_MESSAGE)
    return yield* problem(`A message needs some words, and ${LONGEST_MESSAGE} characters at most. Reply again.`)
  yield* drafts.set(chat, draftKey(confirmation.plan, confirmation.origin) ?? "", written)
  // The step may have been confirmed while its new plan was being made.
  const retire = Effect.flatMap(Effect.either(open), (still) =>
    still._tag === "Right" ? confirmations.remove(chat, id) : Effect.void,
  )
  const destination: Destination = { to: place.at, replyTo: message.id, replaces: message.replyTo?.id, once }
  yield* askToConfirm(alongWith(destination, retire), confirmation)
  return "handled" as const
})
