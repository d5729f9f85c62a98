import { History, LIMITS, machineOf, type Run, Runs, Secrets } from "@untether/bridge/api"
import { sawNoChange, type TurnSnapshots } from "@untether/machine"
import { Effect } from "effect"
import { describeHandover, type Exchange } from "./handover.ts"
import type { TurnRecord } from "./records.ts"
import { compare } from "./source.ts"
import { isUndone, mayHaveChanges, type Turns } from "./turns.ts"

/** Each costs a diff, which the prompt waits for. */
const MOST_SPANS = 10

/** Turns with nothing between them make one span. Any other would show somebody else's edits as theirs. */
const spansOf = (turns: ReadonlyArray<TurnRecord>) => {
  const spans: Array<TurnSnapshots> = []
  for (const { before, after } of turns) {
    if (!before || !after) continue
    const last = spans.at(-1)
    if (last && sawNoChange({ before: last.after, after: before })) spans[spans.length - 1] = { ...last, after }
    else spans.push({ before, after })
  }
  return spans
}

/** The runs of a conversation, up to one that may not have ended. */
const conversationTo = Effect.fnUntraced(function* (runId: string) {
  const history = yield* History
  const run = (yield* Runs).get(runId)
  if (!run) return (yield* history.conversationTo(runId)).map((past) => ({ ...past, isRunning: false }))
  const { job, status } = run
  const previous = status.resumes === undefined ? undefined : yield* history.latestOfSession(job, status.resumes)
  const earlier = yield* history.conversationTo(previous?.id ?? job.predecessor?.runId ?? "")
  return [
    ...earlier.map((past) => ({ ...past, isRunning: false })),
    { ...job, prompt: job.prompt.text, answer: "", steps: run.activity.count, isRunning: true },
  ]
})

/** What a run is told of the conversation that it carries on: the prompts, the answers and the change. */
export const backgroundFor = Effect.fnUntraced(function* (turns: Turns, { job }: Run) {
  const { runId, because } = job.predecessor ?? {}
  if (runId === undefined || because === undefined || because === "copy") return undefined
  const runs = yield* conversationTo(runId)
  if (runs.length === 0) return undefined
  const worked = runs.filter(
    (run) => machineOf(run) === machineOf(job) && run.directory === job.directory && (run.steps > 0 || run.isRunning),
  )
  const ids = worked.map(({ id }) => id)
  // If the link is lost just now, the agent hears that the record is incomplete.
  const known = yield* Effect.orElseSucceed(turns.ofRuns(job.place.at.chat, ids), () => [])
  const undone = new Set(known.filter(isUndone).map(({ id }) => id))
  const standing = known.filter((turn) => mayHaveChanges(turn) && !undone.has(turn.id))
  const spans = spansOf(standing)
  const compared = yield* Effect.allSuccesses(
    spans
      .slice(-MOST_SPANS)
      .map((span) => compare({ source: { _tag: "Turn", ...span, title: "" }, origin: { machine: job.machine } })),
  )

  const exchanges = runs.map(
    ({ id, engine, prompt, answer, isRunning }): Exchange => ({
      ...{ engine, prompt, answer },
      state: isRunning ? "running" : undone.has(id) ? "undone" : undefined,
    }),
  )
  const diffs = compared.map(({ diff }) => diff)
  const incomplete =
    known.length < worked.length ||
    diffs.length < spans.length ||
    standing.some(({ before, after }) => !before || !after) ||
    diffs.some(({ uncompared }) => uncompared.some(({ changed }) => changed))
  const text = describeHandover(
    { because, exchanges, diffs, incomplete },
    LIMITS.promptCharacters - job.prompt.text.length,
  )
  return yield* (yield* Secrets).redact(text)
})
