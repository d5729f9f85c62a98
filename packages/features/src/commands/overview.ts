// What waits, runs, is queued or is scheduled: for `/status` and `untether status` alike.

import { basename } from "node:path"
import { type Run, type ScheduledWork, titleOf } from "@untether/bridge/api"
import {
  Address,
  bold,
  code,
  dotted,
  duration,
  gist,
  inline,
  lines,
  link,
  paragraphs,
  type RichText,
  type Transport,
  untappable,
} from "@untether/chat"
import type { Config } from "@untether/config"
import type { Request } from "@untether/core"
import { Schema } from "effect"
import { optional, String as Text } from "effect/Schema"
import type { PlacedDeskSession } from "../desk/sessions.ts"
import type { SeenJob } from "../jobs/records.ts"

const Asked = Schema.Struct({ kind: Schema.Literal("approval", "question", "plan", "dialog"), text: Text })
type Asked = typeof Asked.Type

const Item = Schema.Struct({
  title: Text,
  at: optional(Address),
  messageId: optional(Text),
  engine: optional(Text),
  project: optional(Text),
  branch: optional(Text),
  /** Absent for the bridge's own. */
  machine: optional(Text),
  permissions: optional(Text),
  startedAt: optional(Schema.Number),
  requests: optional(Schema.Array(Asked)),
  /** Of a session in a terminal, or a job: its folder if that is not its project's, and what it is doing. */
  folder: optional(Text),
  state: optional(Schema.Literal("waiting", "working", "idle", "kept")),
})
type Item = typeof Item.Type

const Items = Schema.Array(Item)
export const Overview = Schema.Struct({
  waiting: Items,
  running: Items,
  queued: Items,
  scheduled: Items,
  desk: Items,
  jobs: Items,
})
export type Overview = typeof Overview.Type

const LONGEST_TITLE = 48

const askedIn = (request: Request): Asked => {
  if (request.kind === "plan") return { kind: "plan", text: "a plan to approve" }
  const text = request.kind === "approval" ? request.subject : (request.questions[0]?.text ?? "")
  return { kind: request.kind, text: gist(text, 160) }
}

export interface Work {
  readonly runs: ReadonlyArray<Run>
  /** What features are doing outside any run. */
  readonly other?: ReadonlyArray<Item>
  readonly scheduled: ReadonlyArray<ScheduledWork>
  readonly desk?: ReadonlyArray<PlacedDeskSession>
  readonly jobs?: ReadonlyArray<SeenJob>
}

const deskItem = (session: PlacedDeskSession, projects: Config["projects"]): Item => {
  const { title, at, engine, project, branch, machine, folder, startedAt, requests, blocked } = session
  const asked = [...requests.map(askedIn), ...(blocked ? [{ kind: "dialog", text: gist(blocked, 160) } as const] : [])]
  return {
    ...{ at, engine, branch, machine, startedAt, requests: asked, folder: folder?.directory },
    title: gist(title ?? "", LONGEST_TITLE) || "no prompt yet",
    project: project && (projects[project]?.alias ?? project),
    state: asked.length > 0 ? "waiting" : startedAt === undefined ? "idle" : "working",
  }
}

const jobItem = ({ command, at, engine, cwd, machine, kept }: SeenJob): Item => ({
  ...{ at, engine, machine, title: gist(command, LONGEST_TITLE), folder: basename(cwd) || cwd },
  state: kept ? "kept" : undefined,
})

export const overviewOf = (
  { runs, other = [], scheduled, desk = [], jobs = [] }: Work,
  projects: Config["projects"] = {},
): Overview => {
  const itemOf = ({ job, status: { messageId, startedAt, permissions, atDesk }, waitingOn }: Run): Item => ({
    title: gist(titleOf(job), LONGEST_TITLE) || "background work",
    at: job.place.at,
    messageId: messageId ?? job.replyTo,
    engine: job.engine,
    project: job.project && (projects[job.project]?.alias ?? job.project),
    branch: job.branch,
    machine: job.machine,
    permissions: atDesk ? "at the desk" : permissions,
    startedAt,
    requests: waitingOn.map(askedIn),
  })
  const inState = (...states: ReadonlyArray<Run["state"]>) =>
    runs.filter(({ state }) => states.includes(state)).map(itemOf)
  return {
    waiting: inState("waiting"),
    running: [
      ...inState("starting", "working"),
      ...other.map((item) => ({ ...item, title: gist(item.title, LONGEST_TITLE) })),
    ],
    queued: inState("queued"),
    scheduled: scheduled.map(({ text, at, messageId }) => ({ title: text, at, messageId })),
    desk: desk
      .filter(({ sessionId, followed }) => !followed || !runs.some(({ status }) => status.sessionId === sessionId))
      .map((session) => deskItem(session, projects)),
    jobs: jobs.map(jobItem),
  }
}

const MARKS = { plan: "📋", question: "❓", dialog: "🖥 Only the terminal can answer:" }

const askedLine = ({ kind, text }: Asked) =>
  inline("   ", kind === "approval" ? inline("🔐 ", code(text)) : untappable(`${MARKS[kind]} ${text}`))

/** Empty if there is nothing to tell. */
export const renderOverview = (
  overview: Partial<Overview>,
  now: number,
  linkTo?: Transport["Type"]["linkTo"],
): RichText => {
  const entry = ({
    title,
    at,
    messageId,
    engine,
    project,
    branch,
    machine,
    permissions,
    startedAt,
    folder,
    state,
    requests = [],
  }: Item) => {
    const url = at && messageId && linkTo?.(at, messageId)
    const name = folder ?? project
    const where = name && `${name}${branch ? ` @${branch}` : ""}${machine ? ` on ${machine}` : ""}`
    const facts = dotted(engine, where, permissions, state, startedAt !== undefined && duration(now - startedAt))
    return lines(
      inline("• ", url ? link(title, url) : untappable(title), facts && inline(" · ", code(facts))),
      ...requests.map(askedLine),
    )
  }
  const section = (title: string, items: Overview["waiting"] = []) =>
    items.length > 0 && lines(bold(title), ...items.map(entry))
  return paragraphs(
    section("Waiting for you", overview.waiting),
    section("Running", overview.running),
    section("At the desk", overview.desk),
    section("Left running", overview.jobs),
    section("Queued", overview.queued),
    section("Scheduled", overview.scheduled),
  )
}
