// A job that came while its machine was away has no folder yet. This finds it once the machine is back.
import { sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Effect } from "effect"
import { Delivery } from "../../delivery/delivery.ts"
import { Bindings } from "../../routing/bindings.ts"
import { branchDoubt } from "../../routing/branch-doubt.ts"
import type { Guess, Job } from "../../routing/job.ts"
import { scopeOf } from "../../routing/place.ts"
import { Router } from "../../routing/router.ts"
import { ChoiceStore } from "../../store/choices.ts"
import { Database } from "../../store/database.ts"
import { Offers } from "../offers.ts"
import { RunQueue } from "../queue.ts"
import { Input } from "../step/messages.ts"
import { type LiveRun, report } from "../writer.ts"

const NOT_RUN = { outcome: "cancelled", note: "It has not run, since its branch is in doubt." } as const

/** The job as it would have been, had its `@word` been known not to be a branch. */
const withoutBranch = (job: Job, { otherwise: { branch, session = job.session, word } }: Guess): Job => {
  if (word === undefined) return { ...job, branch, session }
  const { prompt, typed = prompt.text } = job
  const whole = `@${word} ${typed}`
  return { ...job, branch, session, typed: whole, prompt: { ...prompt, text: prompt.text.replace(typed, () => whole) } }
}

/** A topic was bound to the guess when the message came, so that the next ones would follow it. */
const rebindTopic = Effect.fnUntraced(function* (job: Job, from: string | undefined, to: string | undefined) {
  const scope = scopeOf(yield* (yield* Configuration).current, job.place)
  if (scope.topic === undefined) return
  const { project, branch } = yield* (yield* ChoiceStore).get(scope)
  if (project === job.project && branch === from) yield* (yield* Bindings).bind(scope, { project, branch: to })
})

/** Gives the job as it should run, or nothing if its sender has been asked instead. */
const settleGuess = Effect.fnUntraced(function* (run: LiveRun, guess: Guess) {
  const { project = "", branch = "", place, replyTo } = run.view.job
  const { workspace, checkout } = yield* (yield* Router).projectOf(project, true)
  const before = guess.otherwise.branch
  const alias = (yield* (yield* Configuration).current).projects[project]?.alias ?? project
  const isMention = (yield* workspace.mentions({ ...checkout, branch: before, words: [branch] })).length > 0
  const doubt = isMention ? undefined : yield* branchDoubt({ project, branch }, alias, guess.mayBe, true)
  if (isMention || doubt) yield* rebindTopic(run.view.job, branch, before)
  if (!doubt) return (job: Job) => (isMention ? withoutBranch(job, guess) : job)

  const job: Job = { ...run.view.job, unplaced: {} }
  const chosen = (name: string): Job => ({ ...job, branch: name, unplaced: { rebinds: { from: before } } })
  const choices = [
    ...doubt.meant.map((name) => ({ label: `Use @${name}`, job: chosen(name) })),
    ...(guess.mayBe ? [{ label: "Not a branch: run it", job: withoutBranch(job, guess) }] : []),
    { label: `Create @${branch}`, job: chosen(branch) },
  ]
  yield* Effect.gen(function* () {
    const buttons = (yield* (yield* Offers).make(place.at.chat, choices)).map((button) => [button])
    yield* (yield* Delivery).say(place.at, sentence(doubt.ask), { replyTo, buttons })
    yield* run.dispatch(Input.Stopped({ reason: NOT_RUN }))
  }).pipe((yield* Database).transaction)
  return undefined
})

export const place = Effect.fnUntraced(function* (run: LiveRun) {
  const router = yield* Router
  const queue = yield* RunQueue
  // In order, so that a reply finds the lane of the run that it follows.
  for (const { view } of queue.unplacedBefore(run.view.job))
    yield* view.until(({ job, phase }) => !job.unplaced || phase === "finished")
  const { unplaced: { guess, rebinds } = {}, project = "" } = run.view.job
  yield* router.projectOf(project, true)
  yield* router.requireUnmoved(run.view.job)
  const settle = guess ? yield* settleGuess(run, guess) : (job: Job) => job
  if (!settle) return
  const { directory } = yield* router.folderOf(settle(run.view.job), { patient: true })
  yield* router.requireUnmoved(run.view.job)
  if (rebinds) yield* rebindTopic(run.view.job, rebinds.from, run.view.job.branch)
  // Read again, since its prompt may have been edited meanwhile.
  const job: Job = { ...settle(run.view.job), directory, unplaced: undefined }
  yield* report(run, Input.Placed({ job, lane: queue.laneFor(job) }))
})
