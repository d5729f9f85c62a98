import {
  ChoiceStore,
  type Command,
  choose,
  Delivery,
  type Feature,
  newId,
  problem,
  type Run,
  Runs,
  requireAdmin,
  Scheduler,
  type Services,
  scopeOf,
  type TapCall,
  taskOf,
} from "@untether/bridge/api"
import { dotted, gist, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Clock, Duration, Effect } from "effect"
import { configuredZone, confirmScheduled } from "../schedule/confirm.ts"
import { retryJob, type Stopped, stoppedRun, stoppedRuns, successors } from "./choices.ts"

/** The provider's clock may be behind ours. */
const MARGIN_MS = 30_000
const RETRY = "-"
const TAKEN = { toast: "One of these has been chosen already, or they have lapsed." }

/** `3:00 pm`, with the date when that alone could mislead. */
const shortTime = (at: number, now: number, timeZone: string | undefined) => {
  const date = at - now > Duration.toMillis("20 hours") ? ({ day: "numeric", month: "short" } as const) : {}
  return new Date(at).toLocaleString("en-AU", { ...date, hour: "numeric", minute: "2-digit", timeZone })
}

const say = ({ place, messageId }: TapCall, text: string) =>
  Effect.flatMap(Delivery, (delivery) => delivery.say(place.at, sentence(text), { replyTo: messageId, silent: true }))

const retry = Effect.fnUntraced(function* (tap: TapCall, stopped: Stopped) {
  const job = { ...retryJob(stopped), id: newId() }
  const now = yield* Clock.currentTimeMillis
  const { resetsAt = now, sessionId } = stopped
  if (resetsAt <= now) return yield* (yield* Runs).submit(job)
  const at = resetsAt + MARGIN_MS
  // By then its owner may be in another session, which this must not displace.
  const owner = sessionId === undefined ? job.owner : undefined
  const label = dotted("retry", gist(taskOf(stopped.job), 48))
  yield* (yield* Scheduler).add({ job: { ...job, owner }, at, label })
  yield* confirmScheduled(job, at, tap.messageId, (when) => `⏳ It will be tried again ${when}.`)
})

const handOver = Effect.fnUntraced(function* (tap: TapCall, stopped: Stopped, switches: boolean) {
  const { job: old } = stopped
  const engine = tap.action
  const job = (yield* successors(stopped)).find((each) => each.engine === engine)
  if (!job) return yield* problem(`${engine} can no longer take this over. Choose another button.`)
  yield* (yield* Runs).submit({ ...job, id: newId(), predecessor: { runId: old.id, because: "limit" } })

  const taking = `${engine} is taking over in a new session.`
  if (!switches) return yield* say(tap, `${taking} Reply to its answer to go on with it.`)
  const scope = scopeOf(yield* (yield* Configuration).current, tap.place)
  yield* (yield* ChoiceStore).update(scope, (choices) => choose(choices, "engine", engine, engine))
  yield* say(tap, `${taking} Your next messages here go to ${engine} too; \`/agent set ${old.engine}\` switches back.`)
})

const command: Command = {
  name: "limit",
  onTap: Effect.fnUntraced(function* (tap) {
    // Whoever may not choose the chat's engine can still hand this one task over.
    const mayChoose = tap.action !== RETRY && (yield* Effect.isSuccess(requireAdmin(tap.place)))
    return yield* Effect.gen(function* () {
      const stopped = yield* (yield* stoppedRuns).take(tap.place.at.chat, tap.id)
      if (!stopped) return TAKEN
      if (tap.action === RETRY) yield* retry(tap, stopped)
      else yield* handOver(tap, stopped, mayChoose && stopped.job.trigger === undefined)
      return { removeButtons: true }
    }).pipe(tap.once)
  }),
}

const offer = Effect.fnUntraced(function* (run: Run, resetsAt: number | undefined) {
  const stopped = stoppedRun(run, resetsAt)
  const id = newId()
  yield* (yield* stoppedRuns).set(run.job.place.at.chat, id, stopped)
  const now = yield* Clock.currentTimeMillis
  const zone = yield* configuredZone
  const row = (label: string, action: string) => [{ label, data: `limit:${action}:${id}` }]
  return {
    buttons: [
      row(resetsAt !== undefined && resetsAt > now ? `Retry at ${shortTime(resetsAt, now, zone)}` : "Retry", RETRY),
      ...(yield* successors(stopped)).map(({ engine }) => row(`Continue with ${engine}`, engine)),
    ],
  }
})

/** Turns a usage or rate limit into a choice: wait for it to lift, or go on with another engine. */
export const limit: Feature = Effect.map(Effect.context<Services>(), (services) => ({
  commands: [command],
  garnish: (run, { failure }) =>
    failure?.kind === "limit" ? Effect.provide(offer(run, failure.resetsAt), services) : Effect.succeed(undefined),
}))
