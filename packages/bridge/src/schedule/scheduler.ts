import { inline, sentence } from "@untether/chat"
import { Clock, Context, Effect, Schema } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import type { Problem } from "../problem.ts"
import { Grants } from "../requests/grants.ts"
import { Job, originOf } from "../routing/job.ts"
import { Router } from "../routing/router.ts"
import { levelNow } from "../runs/level.ts"
import { checkSize, Runs } from "../runs/runs.ts"
import { collection, NO_CHAT } from "../store/collection.ts"
import { Database } from "../store/database.ts"
import { Moves } from "../store/moves.ts"
import { makeAlarms } from "./alarms.ts"

export const Entry = Schema.Struct({
  job: Job,
  /** Epoch milliseconds. One that passed while the bridge was down is met at the next start. */
  at: Schema.Number,
  /** What `/status` calls it. */
  label: Schema.String,
  /** Posted silently when its time comes, for the run to answer beneath. */
  announcement: Schema.optional(Schema.String),
})
export type Entry = typeof Entry.Type

const schedule = collection("schedule", Entry)

/** Soonest first. */
export const storedEntries = Effect.flatMap(schedule, (entries) => entries.list()).pipe(
  Effect.map((found) => found.map(({ value }) => value).sort((a, b) => a.at - b.at)),
)

/** In an outage the run starts without waiting longer. Its answer still arrives after the announcement. */
const ANNOUNCEMENT_WAIT = "10 seconds"
const STORE_RETRY_MS = 60_000

/** Submits stored jobs at their times, each exactly once. Whatever else goes by the clock uses its `alarms`. */
export class Scheduler extends Effect.Service<Scheduler>()("untether/Scheduler", {
  scoped: Effect.gen(function* () {
    const { transaction, afterCommit } = yield* Database
    const delivery = yield* Delivery
    const runs = yield* Runs
    const moves = yield* Moves
    const entries = yield* schedule
    const levels = Context.pick(Router, Grants)(yield* Effect.context<Router | Grants>())
    const { run, ...alarms } = yield* makeAlarms

    /** Gives the announcement's message id, if it arrives in time. */
    const announce = Effect.fnUntraced(function* (id: string) {
      const receipt = yield* Effect.gen(function* () {
        const entry = yield* entries.get(NO_CHAT, id)
        if (entry?.announcement === undefined) return Effect.succeed([])
        const { job, announcement } = entry
        yield* entries.set(NO_CHAT, id, { ...entry, announcement: undefined })
        return yield* delivery.say(job.place.at, announcement, {
          replyTo: job.replyTo,
          origin: originOf(job),
          silent: true,
        })
      }).pipe(transaction)
      return yield* Effect.timeoutTo(receipt, {
        duration: ANNOUNCEMENT_WAIT,
        onSuccess: (ids) => ids.at(0),
        onTimeout: () => undefined,
      })
    })

    const submit = Effect.fnUntraced(function* (id: string, announced: string | undefined) {
      const entry = yield* entries.take(NO_CHAT, id)
      if (!entry) return
      const job = { ...entry.job, replyTo: announced ?? entry.job.replyTo }
      yield* Effect.catchAll(runs.submit(job), ({ message }) =>
        delivery.say(job.place.at, inline("⚠️ ", sentence(message)), { replyTo: job.replyTo }),
      )
    }, transaction)

    const arm = (id: string, at: number): Effect.Effect<void> => {
      const tryLater = Effect.flatMap(Clock.currentTimeMillis, (now) => arm(id, now + STORE_RETRY_MS))
      const fire = Effect.flatMap(announce(id), (announced) => submit(id, announced))
      return alarms.set(
        `job:${id}`,
        at,
        Effect.tapDefect(fire, () => tryLater),
      )
    }

    const all = Effect.provideService(storedEntries, Database, yield* Database)
    for (const { job, at } of yield* all) yield* arm(job.id, at)

    const add = Effect.fnUntraced(function* ({ job, ...entry }: Entry): Effect.fn.Return<void, Problem> {
      yield* checkSize(job.prompt)
      const sessionId = job.session._tag === "Given" ? job.session.sessionId : undefined
      const { allowance: ceiling } = yield* Effect.provide(levelNow(job, sessionId), levels)
      yield* entries.set(NO_CHAT, job.id, { ...entry, job: { ...job, ceiling } })
      yield* afterCommit(arm(job.id, entry.at))
    })

    return {
      /**
       * The job is never allowed more than it would be now. Inside a transaction, it counts only if that commits. An
       * entry for the same job id is replaced.
       */
      add,
      remove: (jobId: string) =>
        Effect.zipRight(entries.remove(NO_CHAT, jobId), afterCommit(alarms.clear(`job:${jobId}`))),
      /** Of a chat and its topics, soonest first. */
      pending: (chat: string) =>
        Effect.map(all, (found) => found.filter(({ job }) => moves.current(job.place.at.chat) === chat)),
      alarms,
      run,
    }
  }),
}) {}
