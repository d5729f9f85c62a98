import { engineKey, History, type Job, machineOf, type Run, Runs } from "@untether/bridge/api"
import { Effect } from "effect"
import { records, type SentPrompt } from "./records.ts"

interface InSession extends Pick<Job, "id" | "machine" | "engine"> {
  readonly sessionId?: string | undefined
}

const sessionOf = ({ job, status }: Run): InSession => ({
  ...job,
  sessionId: status.sessionId ?? status.resumes ?? (job.session._tag === "Given" ? job.session.sessionId : undefined),
})

/** A session and those that reruns made of it are one family: to the person, they are one conversation. */
const familyOf = Effect.fnUntraced(function* (chat: string, run: InSession) {
  const { families } = yield* records
  const own = run.sessionId === undefined ? run.id : engineKey(run, run.sessionId)
  return (yield* families.get(chat, run.id)) ?? (yield* families.get(chat, own)) ?? own
})

const isTyped = ({ job, status }: Run) => job.typed !== undefined && !job.trigger && status.startedAt !== undefined

/** A run's prompt, unless it only tries again what is known already, whose first try is the place to go back to. */
const newer = (known: SentPrompt | undefined, { job, status: { sessionId, start } }: Run): SentPrompt =>
  known?.start && known.job.typed === job.typed && known.sessionId === sessionId ? known : { job, sessionId, start }

/** Keeps what a rerun would need of a run that is ending. */
export const rememberPrompt = Effect.fnUntraced(function* (run: Run) {
  const { job, status } = run
  const { chat } = job.place.at
  if (job.replyTo === undefined || !isTyped(run)) return
  const { prompts, families } = yield* records
  yield* prompts.set(chat, job.replyTo, newer(yield* prompts.get(chat, job.replyTo), run))
  const family = yield* families.get(chat, job.id)
  if (family !== undefined && status.sessionId !== undefined)
    yield* families.set(chat, engineKey(job, status.sessionId), family)
})

/** The prompt that a message last became, and the runs of its conversation from that one on. */
export const runsSince = Effect.fnUntraced(function* (chat: string, messageId: string) {
  const here = (yield* Runs).all().filter(({ job }) => job.place.at.chat === chat)
  const stored = yield* (yield* records).prompts.get(chat, messageId)
  const running = here.findLast((run) => run.job.replyTo === messageId && isTyped(run))
  const prompt = running ? newer(stored, running) : stored
  if (!prompt) return undefined

  const { id, machine, directory } = prompt.job
  const family = yield* familyOf(chat, { ...prompt.job, sessionId: prompt.sessionId })
  const isKin = (run: InSession) => Effect.map(familyOf(chat, run), (its) => its === family)
  const inFolder = (yield* (yield* History).from(chat, id)).filter(
    (past) => machineOf(past) === machineOf({ machine }) && past.directory === directory,
  )
  const ended = yield* Effect.filter(inFolder, isKin)
  const kin = yield* Effect.filter(here, (run) => isKin(sessionOf(run)))
  // A queued prompt has no session yet, and gets that of the run ahead of it.
  const follows = ({ lane, job }: Run) =>
    ["Stored", "OfRun"].includes(job.session._tag) && kin.some((run) => run.lane === lane)
  const unfinished = here.filter((run) => kin.includes(run) || (run.state === "queued" && follows(run)))
  return {
    prompt,
    family,
    ended,
    unfinished,
    /** Oldest first. */
    ids: [...new Set([...ended.map((past) => past.id), ...unfinished.map(({ job }) => job.id)])],
    /** How many runs of other conversations have used tools in that folder since. */
    others: inFolder.filter((past) => past.steps > 0 && !ended.includes(past)).length,
  }
})
export type Since = NonNullable<Effect.Effect.Success<ReturnType<typeof runsSince>>>
