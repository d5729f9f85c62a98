import { addressKey } from "@untether/chat"
import type { Prompt } from "@untether/core"
import { Duration, Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { LIMITS } from "../limits.ts"
import { type Problem, problem } from "../problem.ts"
import { type Job, laneOf } from "../routing/job.ts"
import { Database } from "../store/database.ts"
import { makeLifetimes } from "./lifetime.ts"
import { RunQueue } from "./queue.ts"
import { answeredMarker } from "./state/answered-marker.ts"
import { CANCELLED, Run, type Status } from "./state/run.ts"
import { JobStore } from "./state/store.ts"

const DRAIN_FOR = Duration.seconds(120)
const CUT_OFF = "The bridge stopped while this was running. Nothing has been run again."

export const checkSize = ({ text, images = [] }: Prompt): Effect.Effect<void, Problem> => {
  if (text.length > LIMITS.promptCharacters)
    return problem(
      `That prompt is over the limit of ${LIMITS.promptCharacters / 1000},000 characters. Send it as a file.`,
    )
  if (images.length > LIMITS.imagesInPrompt)
    return problem(`A prompt can hold ${LIMITS.imagesInPrompt} images at most. Send fewer.`)
  return Effect.void
}

/** The one way into the run queue. */
export class Runs extends Effect.Service<Runs>()("untether/Runs", {
  scoped: Effect.gen(function* () {
    const { afterCommit } = yield* Database
    const jobs = yield* JobStore
    const queue = yield* RunQueue
    const delivery = yield* Delivery
    const lifetimes = yield* makeLifetimes

    /** A message for a session that is at work, or that has no id yet, waits behind the run that has it. */
    const laneFor = (job: Job) => {
      const { session } = job
      const ahead = queue
        .all()
        .findLast(({ job: other, status }) =>
          session._tag === "OfRun"
            ? other.id === session.runId
            : session._tag === "Given" &&
              other.engine === job.engine &&
              (status.sessionId ?? status.resumes) === session.sessionId,
        )
      return ahead?.lane ?? laneOf(job)
    }
    const queued = (job: Job, known: Partial<Status>) => new Run(laneFor(job), { ...known, job, phase: "queued" })

    /** Stores a job, and starts it once the enclosing transaction, if any, has committed. */
    const submit = Effect.fnUntraced(function* (job: Job, options: Pick<Status, "wantsToSteer" | "openUntil"> = {}) {
      const run = queued(job, options)
      yield* checkSize(job.prompt)
      if (queue.all().filter(({ lane }) => lane === run.lane).length > LIMITS.queuedInSession)
        return yield* problem(
          `${LIMITS.queuedInSession} prompts are queued here already, so this one was not added. Send it again later.`,
        )
      yield* jobs.add(job)
      yield* afterCommit(lifetimes.begin(run))
      return run
    })

    /** Changes the prompt of a run, which starts again if it is under way. False if it has finished. */
    const amend = Effect.fnUntraced(function* (run: Run, change: Pick<Job, "prompt" | "typed">) {
      yield* checkSize(change.prompt)
      const job = { ...run.job, ...change }
      yield* jobs.replace(job)
      if (run.status.phase === "finished") return false
      run.update({ job })
      return true
    })

    /** Noted in the store, so that a restart cannot bring a cancelled prompt back. */
    const cancel = (run: Run) =>
      Effect.suspend(() => {
        run.stop({ outcome: "cancelled" })
        run.update({ cancelled: true })
        return jobs.note(run.job.id, run.status)
      })

    const forgetIfAnswered = Effect.fnUntraced(function* (job: Job) {
      const marker = yield* answeredMarker(job)
      if (!(yield* marker.isSet)) return false
      return yield* Effect.as(Effect.zipRight(jobs.remove(job.id), marker.clear), true)
    })

    /** Takes up what the last process left: a run that had begun is reported, never repeated. */
    const recover = Effect.gen(function* () {
      const left = yield* Effect.filter(yield* jobs.all, ({ job }) => forgetIfAnswered(job), { negate: true })
      const isOver = ({ reached }: (typeof left)[number]) => reached.cancelled || reached.startedAt !== undefined
      for (const { job, reached } of left.filter(isOver))
        yield* lifetimes.end(
          queued(job, reached),
          reached.cancelled ? CANCELLED : { outcome: "interrupted", answer: "", note: CUT_OFF },
        )
      for (const { job, reached } of left.filter((each) => !isOver(each))) yield* lifetimes.begin(queued(job, reached))
    })

    /** Lets the runs under way finish, for a while. What is queued stays stored. */
    const drain = Effect.fnUntraced(function* (announcement: string) {
      const active = yield* queue.shut
      const places = new Map(active.map(({ job }) => [addressKey(job.place.at), job.place.at]))
      const notice = `${announcement} The running turn has ${Duration.toMinutes(DRAIN_FOR)} minutes to finish, and new messages are kept.`
      yield* Effect.forEach(places.values(), (at) => delivery.say(at, notice, { silent: true, ephemeral: true }))
      const ended = Effect.forEach(active, (run) => run.until(() => !queue.has(run)))
      yield* Effect.timeoutOption(ended, DRAIN_FOR)
      for (const run of active) run.stop({ outcome: "interrupted", note: CUT_OFF })
      yield* Effect.timeoutOption(ended, "10 seconds")
    })

    return { submit, amend, cancel, recover, drain }
  }),
}) {}
