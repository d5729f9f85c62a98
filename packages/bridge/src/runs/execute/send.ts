// Gives a turn to its worker. On another machine that is one call, since each costs a round trip.

import { Clock, Effect } from "effect"
import { EngineCommands } from "../../machines/engine-commands.ts"
import { machineFor } from "../../machines/machines.ts"
import { type Job, mayJoinDesk, signedPrompt, tenantOf } from "../../routing/job.ts"
import { Router } from "../../routing/router.ts"
import { History } from "../../store/history.ts"
import { Extensions } from "../hooks/extensions.ts"
import type { Run } from "../state/run.ts"
import { budgetLeft, type Turn } from "../state/state.ts"
import { Input } from "../step/messages.ts"
import { TurnContexts } from "../turn-contexts.ts"
import { turnSettings } from "../turn-settings.ts"
import { encodeTurnContext } from "../unprompted.ts"
import { type LiveRun, report } from "../writer.ts"

/** Waits out a burst of forwards that belong to the prompt. */
const restOfPrompt = Effect.fnUntraced(function* (run: Run) {
  for (;;) {
    const wait = (run.status.notBefore ?? 0) - (yield* Clock.currentTimeMillis)
    if (wait <= 0) return
    yield* Effect.sleep(wait)
  }
})

/** With the level that applies now. */
const requestOf = Effect.fnUntraced(function* ({ job, status }: Run, { id: turnId, resume, fork }: Turn) {
  const { resolved, allowance, settings } = yield* turnSettings(job, resume)
  const last = resume === undefined ? undefined : yield* (yield* History).latestOfSession(job, resume)
  const request = {
    ...{ turnId, engine: job.engine, cwd: job.directory, resume, fork },
    settings: { ...settings, maxCostUsd: budgetLeft(status) },
    snapshots: (yield* Extensions).needSnapshots(),
    tenant: tenantOf(job),
    mayJoinDesk: mayJoinDesk(job),
    restedMillis: last && !last.atDesk ? (yield* Clock.currentTimeMillis) - last.endedAt : undefined,
    context: yield* (yield* TurnContexts).sign(job, encodeTurnContext({ ...status, ...allowance, settings: resolved })),
  }
  return { request, chosen: { settings: resolved, allowance } }
})

/** Settles the turn's level and, on the bridge's own machine, gets it its session. */
export const openTurn = Effect.fnUntraced(function* (run: LiveRun, turn: Turn) {
  const { job } = run.view
  const atOnce = job.machine !== undefined
  const { request, chosen } = yield* requestOf(run.view, turn)
  if (!atOnce) yield* (yield* machineFor(job)).patient.calls.OpenTurn(request)
  yield* restOfPrompt(run.view)
  yield* report(run, Input.TurnOpened({ turnId: turn.id, ...chosen, atOnce, now: yield* Clock.currentTimeMillis }))
})

/** Once its session has had other prompts, "the task" would be taken for the last of those. */
const reminderOf = Effect.fnUntraced(function* (job: Job, resume: string | undefined) {
  const { unfinished } = job
  if (!unfinished || resume === undefined) return []
  const last = yield* (yield* History).latestOfSession(job, resume)
  return last?.id === unfinished.runId ? [] : [`That task is the earlier one that began: ${unfinished.task}`]
})

const promptOf = Effect.fnUntraced(function* ({ job, status }: Run, { text, resume }: Turn) {
  if (text !== undefined) return { text }
  const prompt = signedPrompt(job, status.background)
  const own = yield* (yield* EngineCommands).respell(job, prompt.text)
  return { ...prompt, text: [...(status.notes ?? []), own, ...(yield* reminderOf(job, resume))].join("\n\n") }
})

/** The worker takes a prompt only once. One that is cancelled on its way is not sent again over a new link. */
export const sendPrompt = Effect.fnUntraced(function* (run: Run, turn: Turn) {
  const { calls } = (yield* machineFor(run.job)).patient
  if (run.unprompted || (turn.atOnce && (turn.seen > 0 || run.status.stop))) return
  const prompt = yield* promptOf(run, turn)
  if (!turn.atOnce) return yield* calls.StartTurn({ turnId: turn.id, prompt })
  const { request } = yield* requestOf(run, turn)
  const isFirst = run.status.sessionId === undefined && !run.status.promptAccepted
  const worktree = isFirst ? yield* (yield* Router).worktreeOf(run.job) : undefined
  yield* Effect.raceFirst(
    calls.SendTurn({ ...request, prompt, worktree }),
    run.until(({ stop }) => stop),
  )
})
