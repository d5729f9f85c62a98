import type { Prompt } from "@untether/core"
import { Effect } from "effect"
import type { Delivery } from "../delivery/delivery.ts"
import { LIMITS } from "../limits.ts"
import { type Problem, problem } from "../problem.ts"
import type { Cards } from "../requests/cards.ts"
import { cardId, isWaiting } from "../requests/open-request.ts"
import { inChat, type Job } from "../routing/job.ts"
import { Database } from "../store/database.ts"
import { Moves } from "../store/moves.ts"
import { answersTo } from "./answers.ts"
import { answerLateQuestion } from "./late-questions.ts"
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

export interface SubmitOptions extends Pick<RunState, "openUntil"> {
  readonly wantsToSteer?: boolean | "unless a request waits" | undefined
}

/** The runs that are queued or under way, and the only ways to add or change one. */
export class Runs extends Effect.Service<Runs>()("untether/Runs", {
  effect: Effect.gen(function* () {
    const { afterCommit } = yield* Database
    const services = yield* Effect.context<Cards | Database | Delivery>()
    const store = yield* RunStore
    const queue = yield* RunQueue
    const launcher = yield* Launcher
    const moves = yield* Moves
    const all = (): ReadonlyArray<Run> => queue.all().map(({ view }) => view)

    const submit = Effect.fnUntraced(function* (stored: Job, options: SubmitOptions = {}) {
      const given = inChat(stored, moves.current(stored.place.at.chat))
      // It must not overtake those that came while its machine was away, and have no lane yet.
      const job = given.unplaced || queue.unplacedBefore(given).length === 0 ? given : { ...given, unplaced: {} }
      const lane = queue.laneFor(job)
      yield* checkSize(job.prompt)
      if (all().filter((run) => run.lane === lane).length > LIMITS.queuedInSession)
        return yield* problem(
          `${LIMITS.queuedInSession} prompts are queued here already, so this one was not added. Send it again later.`,
        )
      const { openUntil, wantsToSteer: steering } = options
      // What is typed while an approval or a plan waits may well be meant for it.
      const waiting = job.typed === undefined ? [] : (queue.active(lane)?.view.status.requests ?? [])
      const ahead = waiting.find((open) => isWaiting(open) && open.request.kind !== "question")
      const wantsToSteer = !job.unplaced && (steering === true || (Boolean(steering) && !ahead))
      const behindCard = ahead && !wantsToSteer ? cardId(ahead) : undefined
      const state: RunState = { openUntil, wantsToSteer, behindCard, phase: "queued", job, lane, requests: [] }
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
    /** Answers a question that outlived its run. */
    const answerLate = Effect.fnUntraced(function* (...given: Parameters<typeof answerLateQuestion>) {
      const late = yield* Effect.provide(answerLateQuestion(...given), services)
      if (late?.job) yield* submit(late.job)
      return late?.toast
    })
    /** Gives a tap to the request whose card it came with. There is no toast if that has gone. */
    const tap = Effect.fnUntraced(function* (chat: string, messageId: string, id: string, action: string) {
      const waiting = answers.withCard(chat, id)
      return yield* waiting ? waiting.answer({ action }, messageId) : answerLate(chat, messageId, id, { action })
    })

    return {
      requests: { ...answers, tap, answerLate },
      /** Oldest first. */
      all,
      /** The run with this id, unless it has finished. */
      get: (id: string | undefined): Run | undefined => all().find(({ job }) => job.id === id),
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
      /** Waits until a run's outcome is stored, and the features have seen it. */
      untilEnded: (runId: string) =>
        Effect.suspend(() => {
          const live = queue.get(runId)
          return live ? queue.untilLeft(live) : Effect.void
        }),
      /** Keeps a run's session from becoming its owner's stored one. */
      detach: (run: Run) => give(run, Input.Detached()),
      /** Takes the level that now applies to a run into its turn. With `chosen`, a person has just set it there. */
      followLevel: (run: Run, chosen = false) => give(run, Input.LevelInDoubt({ chosen })),
      /** Takes back "Allow the rest of this turn". */
      withdrawRest: (run: Run) => give(run, Input.RestWithdrawn()),
      /** Ends a queued run whose prompt has gone to a request instead. */
      useAsAnswer: (run: Run) => give(run, Input.UsedAsAnswer()),
      /** Puts a queued run's prompt into the turn that is under way in its lane, if that can be done. */
      steer: (run: Run) => give(run, Input.SteerWanted()),
    }
  }),
}) {}
