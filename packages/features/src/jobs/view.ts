import type { MachineRef } from "@untether/bridge/api"
import { type Button, type Content, code, dotted, duration, gist, inline, lines, paragraphs } from "@untether/chat"
import type { BackgroundJob, JobEndReason } from "@untether/machine"

/** Each has a row of buttons. */
const MOST_LISTED = 15

/** `worker-ended` is for a job that no worker knows any more, and `abandoned` for one that it was told to leave. */
export type Reason = JobEndReason | "worker-ended" | "abandoned" | "stopping"

const WHY: Record<Exclude<Reason, "stop-asked">, string> = {
  idle: "was ended, as its session had been idle",
  limit: "was ended, as its session was closed to make room for another",
  memory: "was ended, as memory ran short",
  asked: "was ended with its session",
  relaunch: "was ended, as its engine had to be started again, which a change of model or level can need",
  upgrade: "was ended, as untether was upgraded",
  "folder-removed": "was ended, as its worktree was removed",
  "turn-stopped": "was ended with the run that started it",
  "engine-ended": "was ended, as its engine exited",
  exited: "is no longer running",
  "exited-in-turn": "ended during a run",
  "worker-ended": "is no longer running: untether's worker was stopped or replaced, or died",
  abandoned: "can no longer be listed, as untether's worker has ended. It may still be running",
  stopping: "is being ended, as untether is stopping",
}

const describePorts = ({ ports, isolated }: BackgroundJob) =>
  ports.length > 0 &&
  `${ports.length > 1 ? "ports" : "port"} ${gist(ports.join(", "), 40)}${isolated ? " (inside its sandbox)" : ""}`

const named = (job: BackgroundJob) =>
  inline(code(gist(job.command, 120)), job.ports.length > 0 && ` on ${describePorts(job)}`)

/** Whether its end deserves a word. Commands that finish, and servers that the agent replaces, do not. */
export const isNews = ({ kept, engine, ports }: BackgroundJob, reason: Reason): reason is keyof typeof WHY => {
  const keptByTap = kept && engine !== undefined
  if (reason === "exited") return keptByTap || ports.length > 0
  return reason === "exited-in-turn" ? keptByTap || (kept && ports.length > 0) : reason !== "stop-asked"
}

export const endNotice = (job: BackgroundJob, reason: keyof typeof WHY) => inline("⏹ ", named(job), ` ${WHY[reason]}.`)

const buttonsFor = ({ id, hasLog, kept }: BackgroundJob, suffix = ""): ReadonlyArray<Button> => [
  ...(hasLog ? [{ label: `Logs${suffix}`, data: `jobs:logs:${id}` }] : []),
  ...(kept ? [] : [{ label: `Keep${suffix}`, data: `jobs:keep:${id}` }]),
  { label: `Stop${suffix}`, data: `jobs:stop:${id}`, style: "danger" },
]

export const serverNotice = (job: BackgroundJob): Content => ({
  body: inline("⚙️ ", named(job), " is still running. It ends with its session, unless you keep it."),
  buttons: [buttonsFor(job)],
})

export type ListedJob = BackgroundJob & MachineRef

export const jobList = (all: ReadonlyArray<ListedJob>): Content => {
  if (all.length === 0) return { body: inline("Nothing has been left running here.") }
  const listed = all
    .toSorted((a, b) => b.ports.length - a.ports.length || b.ageMillis - a.ageMillis)
    .slice(0, MOST_LISTED)
  const numbered = listed.length > 1
  const entry = (job: ListedJob, index: number) =>
    lines(
      inline(numbered && `${index + 1}. `, code(gist(job.command, 120))),
      inline(
        dotted(describePorts(job), duration(job.ageMillis), job.kept && "kept", job.inTurn && "its run is under way"),
        ` · ${job.engine ?? "yours"} in `,
        code(gist(job.cwd.split("/").slice(-2).join("/"), 40)),
        job.machine !== undefined && ` on ${job.machine}`,
      ),
    )
  return {
    body: paragraphs(
      ...listed.map(entry),
      all.length > listed.length && `And ${all.length - listed.length} more.`,
      listed.some(({ kept }) => !kept) && "What you do not keep ends with its session.",
    ),
    buttons: listed.map((job, index) => buttonsFor(job, numbered ? ` ${index + 1}` : "")),
  }
}
