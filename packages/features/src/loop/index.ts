import {
  collection,
  Database,
  Delivery,
  engineKey,
  type Feature,
  type Hooks,
  heldTo,
  isOn,
  type Job,
  Machines,
  Moves,
  NO_CHAT,
  newId,
  originOf,
  ownerOf,
  Router,
  Runs,
  resolveSettings,
  Scheduler,
  SessionStore,
  sequel,
  sessionKeyOf,
} from "@untether/bridge/api"
import { counted, dotted, duration, gist, sameAddress, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { makeFork } from "@untether/core"
import { Clock, Effect, Schema } from "effect"
import { shortHash } from "../short-hash.ts"
import { capReached, firstTime, Loop, timeAfter } from "./loop.ts"

const TRIGGER = "🔁 loop"
const CARRY_ON = "Your scheduled wake-up is due. Carry on."
/** Longer than any loop may last, so that only the remains of finished ones lapse. */
const KEPT_FOR = "31 days"
/** A machine that is away may be firing the loop itself, so it is asked again rather than guessed at. */
const AWAY_RETRY_MS = 60_000

/** Loop mode: an agent's own schedules keep resuming its session after its process has gone. */
export const loop: Feature = Effect.gen(function* () {
  const { current } = yield* Configuration
  const { transaction, afterCommit } = yield* Database
  const [scheduler, router, delivery] = [yield* Scheduler, yield* Router, yield* Delivery]
  const [machines, runs, sessions, moves] = [yield* Machines, yield* Runs, yield* SessionStore, yield* Moves]
  const fork = yield* makeFork()
  const loops = yield* collection("loops", Loop, KEPT_FOR)
  /** By session, the names of the crons that have ended here. The engine would take them up again on resuming it. */
  const ended = yield* collection("ended-loops", Schema.Array(Schema.String), KEPT_FOR)

  const end = Effect.fnUntraced(function* (key: string, { job, sessionId, name, heldBy }: Loop) {
    yield* loops.remove(NO_CHAT, key)
    if (heldBy !== "session" || name === undefined) return
    const session = engineKey(job, sessionId)
    yield* ended.set(NO_CHAT, session, [...((yield* ended.get(NO_CHAT, session)) ?? []), name])
  })

  const isEnabled = ({ place, engine }: Job) =>
    Effect.map(router.surroundings(place), (around) => isOn(resolveSettings(around, engine).loop))
  const arm = (key: string, { at }: Loop) =>
    at === undefined ? Effect.void : afterCommit(scheduler.alarms.set(`loop:${key}`, at, fire(key)))
  const keep = (key: string, next: Loop) => Effect.zipRight(loops.set(NO_CHAT, key, next), arm(key, next))

  const submit = Effect.fnUntraced(function* ({ job, sessionId }: Loop, now: number) {
    // A loop must not take the place of a session that its owner has moved on to.
    const key = sessionKeyOf(job)
    const owner = key && (yield* sessions.get(key)) === sessionId ? job.owner : undefined
    yield* scheduler.add({ job: { ...job, id: newId(), owner }, at: now, label: TRIGGER })
  })

  /** The worker is asked first, since a transaction must not wait for it. */
  const fire = (key: string): Effect.Effect<void> =>
    Effect.flatMap(loops.get(NO_CHAT, key), (due) =>
      due
        ? Effect.matchEffect(machines.on(due.job).calls.IsLive({ engine: due.job.engine, sessionId: due.sessionId }), {
            onSuccess: (isLive) => fireDue(key, isLive),
            onFailure: () =>
              machines.isAway(due.job)
                ? Effect.flatMap(Clock.currentTimeMillis, (now) => arm(key, { ...due, at: now + AWAY_RETRY_MS }))
                : fireDue(key, false),
          })
        : Effect.void,
    )

  const fireDue = (key: string, isLive: boolean): Effect.Effect<void> =>
    Effect.gen(function* () {
      const due = yield* loops.take(NO_CHAT, key)
      if (due?.at === undefined) return
      const { job, firings, firstFiredAt } = due
      const tell = (text: string) =>
        delivery.say(job.place.at, sentence(`🔁 ${text}`), { replyTo: job.replyTo, origin: originOf(job) })
      if (!(yield* isEnabled(job))) return yield* tell("A loop is no longer kept going, since loop mode is off.")
      const caps = (yield* current).loop
      const now = yield* Clock.currentTimeMillis
      if (due.at > now) return yield* keep(key, due)
      const at = timeAfter(caps, due, now)
      // While its process is there, the engine fires its own.
      if (due.heldBy !== "nothing" && isLive) return yield* keep(key, { ...due, at })
      const cap = capReached(caps, due, now)
      if (cap) return yield* Effect.zipRight(end(key, due), tell(`A loop has ended: ${cap}.`))
      if (runs.all().some((run) => sameAddress(run.job.place.at, job.place.at)))
        return yield* keep(key, { ...due, at: at ?? now + caps.min_interval_seconds * 1000 })
      yield* Effect.catchAll(submit(due, now), ({ message }) => tell(`A loop could not run: ${message}`))
      yield* keep(key, { ...due, at, firings: firings + 1, firstFiredAt: firstFiredAt ?? now })
    }).pipe(transaction, Effect.asVoid)

  const onReport: Hooks["onReport"] = Effect.fnUntraced(function* ({ job, status, unprompted }, report) {
    const { sessionId } = status
    if (report.kind !== "schedule" || sessionId === undefined) return
    const key = engineKey(job, sessionId, report.name)
    if (report.cancelled) return yield* loops.remove(NO_CHAT, key)
    if (status.stop || !(yield* isEnabled(job))) return
    const now = yield* Clock.currentTimeMillis
    const { cron, prompt = "" } = report
    const at = firstTime((yield* current).loop, report, now)
    // What a firing schedules counts towards the same caps, whatever its name.
    const kin = unprompted || job.trigger === TRIGGER ? (yield* loops.list()).map(({ value }) => value) : []
    const [parent] = kin.filter((each) => each.sessionId === sessionId).sort((a, b) => b.firings - a.firings)
    // Claude Code stands a `<<marker>>` in for a prompt that only its own scheduler can expand.
    const text = /^(<<[\w-]+>>)?$/.test(prompt) ? CARRY_ON : prompt
    const next: Job = {
      ...heldTo(sequel(job, sessionId, text), status),
      prompt: { text, literal: job.untrusted },
      trigger: TRIGGER,
    }
    const tally = parent ?? { createdAt: now, firings: 0 }
    const heldBy = cron === undefined ? "process" : "session"
    yield* keep(key, {
      ...tally,
      job: next,
      sessionId,
      name: report.name,
      at,
      heldBy,
      cron: report.recurring ? cron : undefined,
    })
  })

  const takeOverWakeUps = Effect.fnUntraced(function* (job: Job, resumes: string) {
    const held = (yield* loops.list()).filter(({ value }) => value.sessionId === resumes && value.heldBy === "process")
    // The worker is asked last, since the prompt waits for its answer.
    if (held.length === 0) return
    const isLive = machines.on(job).patient.calls.IsLive({ engine: job.engine, sessionId: resumes })
    if (yield* Effect.orElseSucceed(isLive, () => false)) return
    for (const { key } of held) {
      const value = yield* loops.get(NO_CHAT, key)
      if (value) yield* loops.set(NO_CHAT, key, { ...value, heldBy: "nothing" })
    }
  })

  const beforeRun: Hooks["beforeRun"] = Effect.fnUntraced(function* ({ job, status: { resumes } }) {
    if (resumes === undefined) return undefined
    yield* takeOverWakeUps(job, resumes)
    // With a note before it, a slash command would be plain text.
    const names = job.prompt.text.startsWith("/") ? undefined : yield* ended.take(NO_CHAT, engineKey(job, resumes))
    return (
      names && {
        note: `The user has ended your scheduled tasks with these ids, so delete them first: ${names.join(", ")}`,
      }
    )
  })

  /** A resumed engine takes its crons up again: left live, it would repeat this firing and go on past the caps. */
  const afterRun: Hooks["afterRun"] = Effect.fnUntraced(function* ({ job, status: { sessionId }, unprompted }) {
    if (job.trigger !== TRIGGER || unprompted || sessionId === undefined) return
    if ((yield* loops.list()).some(({ value }) => value.sessionId === sessionId && value.cron !== undefined))
      yield* Effect.ignore(machines.on(job).patient.calls.CloseIdle({ sessionId, evenIfNeeded: true }))
  })

  const pendingIn = (chat: string) =>
    Effect.map(loops.list(), (all) =>
      all.filter(({ value }) => value.at !== undefined && moves.current(value.job.place.at.chat) === chat),
    )

  /** Its process is closed too, or the engine would go on firing it. */
  const cancel = (key: string, loop: Loop) =>
    Effect.zipRight(
      end(key, loop),
      Effect.sync(() =>
        fork(Effect.ignore(machines.on(loop.job).patient.calls.CloseIdle({ sessionId: loop.sessionId }))),
      ),
    )

  for (const { key, value } of yield* loops.list()) yield* arm(key, value)

  return {
    beforeRun,
    onReport,
    afterRun,
    scheduled: Effect.fnUntraced(function* (chat) {
      const now = yield* Clock.currentTimeMillis
      return (yield* pendingIn(chat)).map(({ key, value }) => ({
        at: value.job.place.at,
        messageId: value.job.replyTo,
        text: dotted(`🔁 ${gist(value.job.prompt.text, 48)}`, `in ${duration((value.at ?? now) - now)}`),
        cancel: { id: shortHash(key), drop: cancel(key, value) },
      }))
    }),
    drop: Effect.fnUntraced(function* (_command, place) {
      const config = yield* current
      const isOurs = ({ place: from }: Job) =>
        from.at.topic === place.at.topic && ownerOf(config, from) === ownerOf(config, place)
      const ours = (yield* pendingIn(place.at.chat)).filter(({ value }) => isOurs(value.job))
      yield* Effect.forEach(ours, ({ key, value }) => end(key, value))
      return ours.length > 0 ? counted(ours.length, "loop") : undefined
    }),
  }
})
