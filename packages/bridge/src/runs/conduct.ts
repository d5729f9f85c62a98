import { sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import type { Failure, Prompt, Runner, Tenant } from "@untether/core"
import { Clock, Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { EngineCommands } from "../machines/engine-commands.ts"
import { Engines } from "../machines/engines.ts"
import { LiveSessions } from "../machines/live-sessions.ts"
import { problem } from "../problem.ts"
import { Grants } from "../requests/grants.ts"
import { GO_AHEAD } from "../requests/plan.ts"
import { type Job, sessionKeyOf } from "../routing/job.ts"
import { Router } from "../routing/router.ts"
import { History } from "../store/history.ts"
import { SessionStore } from "../store/sessions.ts"
import { approvePlanUnasked } from "./decide.ts"
import { follow, reach } from "./follow.ts"
import { Extensions, type Preparation } from "./hooks/extensions.ts"
import { levelNow } from "./level.ts"
import { LOCK_RETRY, type Remedy, remedyFor } from "./setbacks.ts"
import { CANCELLED, OVER_BUDGET, type Result, type Run, unlessStopped } from "./state/run.ts"
import { turnSettings } from "./turn-settings.ts"

const storedSession = (job: Job) => {
  const key = sessionKeyOf(job)
  return key ? Effect.flatMap(SessionStore, (sessions) => sessions.get(key)) : Effect.succeed(undefined)
}

const sessionToResume = Effect.fnUntraced(function* (job: Job, runner: Runner) {
  const { session, engine, directory } = job
  switch (session._tag) {
    case "New":
      return undefined
    case "Given":
      return session.sessionId
    case "Stored":
      return yield* storedSession(job)
    case "OfRun":
      return (yield* (yield* History).get(session.runId))?.sessionId ?? (yield* storedSession(job))
    case "Latest": {
      if (!runner.sessions) return yield* problem(`${engine} cannot list its sessions, so there is none to continue.`)
      const [latest] = yield* runner.sessions(directory, 1)
      return (
        latest?.id ?? (yield* problem(`${engine} has no session in \`${directory}\` yet. Send a message to start one.`))
      )
    }
  }
})

const withNotes = (prompt: Prompt, preparations: ReadonlyArray<Preparation>): Prompt => ({
  ...prompt,
  text: [...preparations.flatMap(({ note }) => note ?? []), prompt.text].join("\n\n"),
})

/** Waits out a burst of forwards that belong to the prompt. */
const restOfPrompt = Effect.fnUntraced(function* (run: Run) {
  for (;;) {
    const wait = (run.status.notBefore ?? 0) - (yield* Clock.currentTimeMillis)
    if (wait <= 0) return
    yield* Effect.sleep(wait)
  }
})

/** Settles which session and settings the run has, and lets features prepare for it or refuse it. */
const prepare = Effect.fnUntraced(function* (run: Run, runner: Runner) {
  const { job } = run
  yield* (yield* Router).ensureDirectory(job)
  const resume = yield* sessionToResume(job, runner)
  if (job.approvesPlan)
    yield* (yield* Grants).plans.add({ chat: job.place.at.chat, engine: job.engine, sessionId: resume })
  const { resolved, allowance } = yield* levelNow(job, resume)
  run.update({ resumes: resume, settings: resolved, ...allowance })
  return yield* (yield* Extensions).each((hooks) => hooks.beforeRun?.(run))
})

/** What the run may still spend, under the tightest limit that a feature set for it. */
const budgetLeft = ({ status }: Run, preparations: ReadonlyArray<Preparation>) => {
  const limits = preparations.flatMap(({ maxCostUsd }) => maxCostUsd ?? [])
  return limits.length > 0 ? Math.min(...limits) - (status.usage?.costUsd ?? 0) : undefined
}

/** What stays the same for every turn of a run. */
interface Stage {
  readonly runner: Runner
  readonly tenant: Tenant
  readonly preparations: ReadonlyArray<Preparation>
}

interface Attempt {
  readonly resume: string | undefined
  readonly fork?: boolean | undefined
  /** In place of the job's own prompt. */
  readonly text?: string
}

/** Returns how the turn ended, and the job's prompt as it stood when the turn began. */
const takeTurn = Effect.fnUntraced(function* (
  run: Run,
  { runner, tenant, preparations }: Stage,
  { resume, fork, text }: Attempt,
) {
  const chosen = yield* turnSettings(run.job, resume)
  const settings = { ...chosen.settings, maxCostUsd: budgetLeft(run, preparations) }
  run.update({ settings: chosen.resolved, ...chosen.allowance })
  const lease = yield* (yield* LiveSessions)
    .lease(runner, { cwd: run.job.directory, resume, fork, settings }, tenant)
    .pipe(
      Effect.tap(({ session }) => session.expect(settings)),
      Effect.zipLeft(Effect.forEach(preparations, ({ pending }) => pending ?? Effect.void)),
      Effect.zipLeft(restOfPrompt(run)),
      unlessStopped(run),
    )
  const asked = run.job.prompt
  if (!lease || run.status.stop) return { result: CANCELLED, asked }

  const commands = yield* EngineCommands
  const prompt =
    text === undefined
      ? withNotes({ ...asked, text: yield* commands.respell(runner.id, asked.text) }, preparations)
      : { text }
  yield* reach(run, { startedAt: run.status.startedAt ?? (yield* Clock.currentTimeMillis) })
  const result = yield* follow(
    run,
    lease,
    lease.session.run(prompt, settings),
    ({ stop, job }) => stop || job.prompt !== asked,
  )
  yield* commands.learn(runner.id, lease.session.commands)
  return { result, asked }
}, Effect.scoped)

const forgetSession = Effect.fnUntraced(function* (run: Run, gone: string | undefined) {
  const { job, status } = run
  const key = sessionKeyOf(job)
  if (key && (yield* storedSession(job)) === gone) yield* (yield* SessionStore).drop(key)
  run.update({ sessionId: undefined })
  // A session that forwards cut short at its very start may never have been stored, which is no news.
  if (status.notBefore !== undefined) return
  const told = sentence(`${job.engine} no longer has the session \`${gone}\`, so this runs in a new one.`)
  yield* (yield* Delivery).say(job.place.at, told, { replyTo: job.replyTo, silent: true })
})

/** Does what the next turn needs done first, and says how that turn is to go. */
const nextAttempt = Effect.fnUntraced(function* (
  run: Run,
  why: Remedy | "amended" | "planned",
  last: Attempt,
  { answer }: Result,
): Effect.fn.Return<Attempt, never, SessionStore | Delivery | Grants> {
  const same = run.status.sessionId === undefined ? last : { resume: run.status.sessionId }
  switch (why) {
    case "new session":
      yield* forgetSession(run, last.resume)
      return { resume: undefined }
    case "wait for the lock":
      run.update({ holdUp: "Waiting for the terminal to let go of this session." })
      yield* unlessStopped(run)(Effect.sleep(LOCK_RETRY.every))
      return last
    case "amended":
      return same
    case "continue":
      return { ...same, text: "continue" }
    case "planned":
      yield* approvePlanUnasked(run, answer)
      return { ...same, text: GO_AHEAD }
  }
})

/** Takes a job whose turn has come through its engine: usually one turn, more where a setback has a remedy. */
export const conduct = Effect.fnUntraced(function* (run: Run, tenant: Tenant) {
  const { job } = run
  const runner = yield* (yield* Engines).runner(job.engine)
  const preparations = yield* unlessStopped(run)(prepare(run, runner))
  if (!preparations || run.status.stop) return CANCELLED

  const failures: Array<Failure> = []
  let attempt: Attempt = { resume: run.status.resumes, fork: job.session._tag === "Given" && job.session.fork }
  for (;;) {
    const { result, asked } = yield* takeTurn(run, { runner, tenant, preparations }, attempt)
    const config = yield* (yield* Configuration).current
    if (result.failure) failures.push(result.failure)
    const remedy = result.failure && remedyFor(failures, { job, resumed: attempt.resume !== undefined, config })
    const amended = run.job.prompt !== asked
    // Where an engine has no plan requests, its answer is the plan.
    const planned =
      result.outcome === "done" &&
      run.status.permissions === "plan-auto" &&
      !runner.capabilities.plans &&
      attempt.text !== GO_AHEAD
    const why = amended && (!remedy || remedy === "continue") ? "amended" : (remedy ?? (planned && "planned"))
    if (why && (budgetLeft(run, preparations) ?? 1) <= 0) run.stop(OVER_BUDGET)
    if (why && !run.status.stop) attempt = yield* nextAttempt(run, why, attempt, result)
    else {
      // At once, so that nothing more is added to a prompt that will not be read again.
      run.update({ phase: "finished" })
      // A plan that was stopped before it was carried out is not work done.
      return why === "planned" ? { ...result, outcome: "cancelled" as const } : result
    }
  }
})
