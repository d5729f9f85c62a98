import { Configuration } from "@untether/config"
import { Effect } from "effect"
import { enginesOn } from "../../machines/machine-engines.ts"
import { machineFor } from "../../machines/machines.ts"
import type { MemoryCheck } from "../../machines/memory.ts"
import { problem } from "../../problem.ts"
import { Grants } from "../../requests/grants.ts"
import { type Job, sessionKeyOf } from "../../routing/job.ts"
import { Router } from "../../routing/router.ts"
import { History } from "../../store/history.ts"
import { SessionStore } from "../../store/sessions.ts"
import { Extensions } from "../hooks/extensions.ts"
import { levelNow } from "../level.ts"
import { Input } from "../step/messages.ts"
import { type LiveRun, report } from "../writer.ts"
import { sessionOf } from "./writes.ts"

const storedSession = (job: Job) => {
  const key = sessionKeyOf(job)
  return key ? Effect.flatMap(SessionStore, (sessions) => sessions.get(key)) : Effect.succeed(undefined)
}

const sessionToResume = Effect.fnUntraced(function* (job: Job) {
  const { session, engine, directory } = job
  const runner = yield* (yield* enginesOn(job)).patientRunner(engine)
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

const awaitMemory = Effect.fnUntraced(function* (run: LiveRun, isShort: MemoryCheck) {
  const machine = yield* machineFor(run.view.job)
  for (;;) {
    const { prespawn_ram_block_mb: megabytes } = (yield* (yield* Configuration).current).watchdog
    const short = megabytes > 0 && (yield* isShort(machine, megabytes))
    yield* report(run, Input.HeldUp({ why: short ? "Waiting for memory to be freed on that machine." : undefined }))
    if (!short) return
    yield* Effect.sleep("5 seconds")
  }
})

/** Settles which session and settings the run has, and lets features prepare for it or refuse it. */
export const prepare = Effect.fnUntraced(function* (run: LiveRun, isShort: MemoryCheck) {
  yield* awaitMemory(run, isShort)
  const { job } = run.view
  yield* (yield* Router).ensureDirectory(job)
  const resumes = yield* sessionToResume(job)
  if (job.approvesPlan) yield* (yield* Grants).plans.add({ ...sessionOf(run.view), sessionId: resumes })
  const { resolved: settings, allowance } = yield* levelNow(job, resumes)
  yield* report(run, Input.SessionChosen({ resumes, settings, allowance }))

  const preparations = yield* (yield* Extensions).each((hooks) => hooks.beforeRun?.(run.view))
  const limits = preparations.flatMap(({ maxCostUsd }) => maxCostUsd ?? [])
  const notes = preparations.flatMap(({ note }) => note ?? [])
  const background = preparations.flatMap(({ background }) => background ?? []).join("\n\n") || undefined
  yield* report(
    run,
    Input.Prepared({ notes, background, maxCostUsd: limits.length > 0 ? Math.min(...limits) : undefined }),
  )
})
