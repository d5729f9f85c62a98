import type { Prompt } from "@untether/core"
import { Effect } from "effect"
import type { Delivery } from "../delivery/delivery.ts"
import { LIMITS } from "../limits.ts"
import { type Problem, problem } from "../problem.ts"
import type { Cards } from "../requests/cards.ts"
import { type Job, laneOf } from "../routing/job.ts"
import { Database } from "../store/database.ts"
import { machineOf } from "../store/keys.ts"
import { answersTo } from "./answers.ts"
import { tapLateQuestion } from "./late-questions.ts"
import { Launcher } from "./launcher.ts"
import { RunQueue } from "./queue.ts"
import type { Run } from "./state/run.ts"
import type { RunState, Stop } from "./state/state.ts"
import { RunStore } from "./state/store.ts"
import { Input } from "./step/messages.ts"

export const checkSize = ({ text, images = [] }: Prompt): Effect.Effect<void, Problem> => {
  if (text.length > LIMITS.promptCharacters)
    return problem(
      `That prompt is over the limit of ${LIMITS.promptCharacters / 1000},000 characters. Send it as a file.`,
    )
  if (images.length > LIMITS.imagesInPrompt)
    return problem(`A prompt can hold ${LIMITS.imagesInPrompt} images at most. Send fewer.`)
  return Effect.void
}

/** The runs that are queued or under way, and the only ways to add or change one. */
export class Runs extends Effect.Service<Runs>()("untether/Runs", {
  effect: Effect.gen(function* () {
    const { afterCommit } = yield* Database
    const services = yield* Effect.context<Cards | Database | Delivery>()
    const store = yield* RunStore
    const queue = yield* RunQueue
    const launcher = yield* Launcher
    const all = (): ReadonlyArray<Run> => queue.all().map(({ view }) => view)

    /** A message for a session that is at work, or that has no id yet, waits behind the run that has it. */
    const laneFor = (job: Job) => {
      const { session } = job
      const ahead = all().findLast(({ job: other, status }) =>
        session._tag === "OfRun"
          ? other.id === session.runId
          : session._tag === "Given" &&
            machineOf(other) === machineOf(job) &&
            other.engine === job.engine &&
            (status.sessionId ?? status.resumes) === session.sessionId,
      )
      return ahead?.lane ?? laneOf(job)
    }

    const submit = Effect.fnUntraced(function* (job: Job, options: Pick<RunState, "wantsToSteer" | "openUntil"> = {}) {
      const lane = laneFor(job)
      yield* checkSize(job.prompt)
      if (all().filter((run) => run.lane === lane).length > LIMITS.queuedInSession)
        return yield* problem(
          `${LIMITS.queuedInSession} prompts are queued here already, so this one was not added. Send it again later.`,
        )
      const state: RunState = { ...options, phase: "queued", job, lane, requests: [] }
      const run = launcher.make(state)
      yield* store.add(state)
      yield* afterCommit(launcher.launch([run]))
      return run.view
    })

    const give = (run: Run, input: Input) =>
      Effect.suspend(() => Effect.asVoid(queue.get(run.job.id)?.dispatch(input) ?? Effect.void))

    const amend = Effect.fnUntraced(function* (
      run: Run,
      { prompt, typed }: Pick<Job, "prompt" | "typed">,
      moreUntil?: number,
    ) {
      yield* checkSize(prompt)
      if (run.status.phase === "finished") return false
      return yield* Effect.as(give(run, Input.Amended({ prompt, typed, moreUntil })), true)
    })

    const answers = answersTo(queue)
    const tap = Effect.fnUntraced(function* (...tapped: Parameters<typeof answers.tap>) {
      const late = yield* Effect.provide(tapLateQuestion(...tapped), services)
      if (late?.job) yield* submit(late.job)
      return late?.toast ?? (yield* answers.tap(...tapped))
    })

    return {
      requests: { ...answers, tap },
      /** Oldest first. */
      all,
      /** Stores a job, and starts it once the enclosing transaction, if any, has committed. */
      submit,
      /**
       * Changes the prompt of a run, which starts again if it is under way, and waits until `moreUntil` for further
       * changes. False if it has finished.
       */
      amend,
      /** As `stop`, with no reason given. */
      cancel: (run: Run) => give(run, Input.Stopped({ reason: { outcome: "cancelled" } })),
      /** The first reason given is the one that counts. */
      stop: (run: Run, reason: Stop) => give(run, Input.Stopped({ reason })),
      /** Keeps a run's session from becoming its owner's stored one. */
      detach: (run: Run) => give(run, Input.Detached()),
      /** Puts a queued run's prompt into the turn that is under way in its lane, if that can be done. */
      steer: (run: Run) => give(run, Input.SteerWanted()),
    }
  }),
}) {}
