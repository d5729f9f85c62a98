import type { Failure, Prompt, Runner, Tenant } from "@untether/core"
import { Clock, Effect } from "effect"
import { Configuration } from "../config/configuration.ts"
import { Delivery } from "../delivery/delivery.ts"
import { EngineCommands } from "../engines/engine-commands.ts"
import { Engines } from "../engines/engines.ts"
import { LiveSessions } from "../engines/live-sessions.ts"
import { Extensions, type Preparation } from "../extension.ts"
import { problem } from "../problem.ts"
import { approvePlanUnasked } from "../requests/decide.ts"
import { Grants } from "../requests/grants.ts"
import { GO_AHEAD } from "../requests/plan.ts"
import { History } from "../store/history.ts"
import { SessionStore } from "../store/sessions.ts"
import { sentence } from "../text/rich.ts"
import { follow, reach } from "./follow.ts"
import { type Job, sessionKeyOf } from "./job.ts"
import { CANCELLED, type Result, type Run } from "./run.ts"
import { addUsage, LOCK_RETRY, remedyFor } from "./setbacks.ts"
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

const unlessStopped = <A, E, R>(run: Run, effect: Effect.Effect<A, E, R>) =>
  Effect.raceFirst(
    effect,
    Effect.as(
      run.until(({ stop }) => stop),
      undefined,
    ),
  )

interface Attempt {
  readonly resume: string | undefined
  readonly fork?: boolean | undefined
  /** In place of the job's own prompt. */
  readonly text?: string
}

const takeTurn = Effect.fnUntraced(function* (
  run: Run,
  { runner, tenant, preparations }: { runner: Runner; tenant: Tenant; preparations: ReadonlyArray<Preparation> },
  { resume, fork, text }: Attempt,
) {
  const chosen = yield* turnSettings(run.job, resume)
  const settings = {
    ...chosen.settings,
    maxCostUsd: preparations.find((each) => each.maxCostUsd !== undefined)?.maxCostUsd,
  }
  run.update({ settings: chosen.resolved, permissions: chosen.permissions })
  const leasing = (yield* LiveSessions).lease(runner, { cwd: run.job.directory, resume, fork, settings }, tenant)
  const ready = leasing.pipe(
    Effect.tap(({ session }) => session.expect(settings)),
    Effect.zipLeft(Effect.forEach(preparations, ({ pending }) => pending ?? Effect.void)),
    Effect.zipLeft(restOfPrompt(run)),
  )
  const lease = yield* unlessStopped(run, ready)
  if (!lease || run.status.stop) return { result: CANCELLED, amended: false }

  const asked = run.job.prompt
  const commands = yield* EngineCommands
  const prompt =
    text === undefined
      ? withNotes({ ...asked, text: yield* commands.respell(runner.id, asked.text) }, preparations)
      : { text }
  const amended = () => run.job.prompt !== asked
  yield* reach(run, { startedAt: run.status.startedAt ?? (yield* Clock.currentTimeMillis) })
  const result = yield* follow(run, lease, lease.session.run(prompt, settings), ({ stop }) => stop || amended())
  yield* commands.learn(runner.id, lease.session.commands)
  return { result, amended: amended() }
}, Effect.scoped)

const startAfresh = Effect.fnUntraced(function* ({ job, status }: Run, gone: string) {
  const key = sessionKeyOf(job)
  if (key && (yield* storedSession(job)) === gone) yield* (yield* SessionStore).drop(key)
  if (status.notBefore !== undefined) return
  const told = sentence(`${job.engine} no longer has the session \`${gone}\`, so this runs in a new one.`)
  yield* (yield* Delivery).say(job.place.at, told, { replyTo: job.replyTo, silent: true })
})

/** Takes a job whose turn has come through its engine: usually one turn, more where a setback has a remedy. */
export const conduct = Effect.fnUntraced(function* (run: Run, tenant: Tenant) {
  const { job } = run
  const runner = yield* (yield* Engines).runner(job.engine)
  const resume = yield* unlessStopped(run, sessionToResume(job, runner))
  if (run.status.stop) return CANCELLED
  if (job.approvesPlan)
    yield* (yield* Grants).plans.add({ chat: job.place.at.chat, engine: job.engine, sessionId: resume })
  const { resolved, permissions } = yield* turnSettings(job, resume)
  run.update({ resumes: resume, settings: resolved, permissions })
  const preparations = yield* (yield* Extensions).each((hooks) => hooks.beforeRun?.(run))

  const failures: Array<Failure> = []
  let attempt: Attempt = { resume, fork: job.session._tag === "Given" && job.session.fork }
  let usage: Result["usage"]
  for (;;) {
    const { result, amended } = yield* takeTurn(run, { runner, tenant, preparations }, attempt)
    usage = addUsage(usage, result.usage)
    const same: Attempt = run.status.sessionId === undefined ? attempt : { resume: run.status.sessionId }
    const config = yield* (yield* Configuration).current
    if (result.failure) failures.push(result.failure)
    const remedy = result.failure && remedyFor(failures, { job, resumed: attempt.resume !== undefined, config })
    const planned =
      result.outcome === "done" &&
      run.status.permissions === "plan-auto" &&
      !runner.capabilities.plans &&
      attempt.text !== GO_AHEAD

    if (run.status.stop || !(amended || remedy || planned)) return { ...result, usage }
    if (remedy === "new session") {
      yield* startAfresh(run, attempt.resume ?? "")
      run.update({ sessionId: undefined })
      attempt = { resume: undefined }
    } else if (remedy === "wait for the lock") {
      run.update({ holdUp: "Waiting for the terminal to let go of this session." })
      yield* unlessStopped(run, Effect.sleep(LOCK_RETRY.every))
    } else if (amended) attempt = same
    else if (remedy === "continue") attempt = { ...same, text: "continue" }
    else {
      yield* approvePlanUnasked(run, result.answer)
      attempt = { ...same, text: GO_AHEAD }
    }
  }
})
