import { type Content, Transport } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Clock, Duration, Effect } from "effect"
import { Delivery } from "../../delivery/delivery.ts"
import { throughOutages } from "../../delivery/sender.ts"
import { Machines } from "../../machines/machines.ts"
import { Database } from "../../store/database.ts"
import { ABOUT, origins } from "../../store/origins.ts"
import type { Run } from "../state/run.ts"
import { Input } from "../step/messages.ts"
import { progressContent } from "../view/progress.ts"
import type { LiveRun } from "../writer.ts"

/** Seconds between edits. They slow as a run ages, since Telegram counts them against the chat's budget. */
export const editGap = (least: number, ageMs: number) => Math.max(least, Math.min(10, ageMs / 20_000))

/** A request may wait all night, which is not worth an edit every half minute. */
const isStill = (state: Run["state"]) => state === "queued" || state === "waiting"

/** Keeps a run's one progress message up to date, until the run finishes. */
export const showProgress = Effect.fnUntraced(
  function* ({ view: run, dispatch }: LiveRun, steerable: () => boolean) {
    const transport = yield* Transport
    const configuration = yield* Configuration
    const machines = yield* Machines
    const { at } = run.job.place
    const finished = () => run.status.phase === "finished"
    /** What the message shows. Absent when an edit was lost, and is owed. */
    let drawn: { readonly status: Run["status"]; readonly version: number; readonly away: boolean } | undefined
    let shown = ""

    const draw = Effect.map(Effect.zip(configuration.current, Clock.currentTimeMillis), ([config, now]) => {
      const away = machines.isAway(run.job)
      drawn = { status: run.status, version: run.activity.version, away }
      return progressContent(run, { config, now, limits: transport.limits, steerable: steerable(), away })
    })

    // Never interrupted: a message that is sent just as the run finishes has to be known, to be deleted.
    const announce = Effect.gen(function* () {
      const options = {
        priority: "feedback",
        replyTo: run.job.replyTo,
        silent: true,
        wanted: () => !finished(),
      } as const
      const send = (content: Content) => {
        shown = JSON.stringify(content)
        return transport.send(at, content, options)
      }
      const messageId = yield* throughOutages(Effect.flatMap(draw, send))
      yield* Effect.gen(function* () {
        if (finished()) return yield* (yield* Delivery).remove(at.chat, messageId)
        yield* dispatch(Input.ProgressShown({ messageId }))
        yield* (yield* origins).set(at.chat, messageId, { ...run.origin, sessionId: undefined, about: ABOUT.progress })
      }).pipe((yield* Database).transaction)
    })

    const refresh = Effect.gen(function* () {
      const { progress } = yield* configuration.current
      const { messageId = "", startedAt } = run.status
      const age = startedAt === undefined ? 0 : (yield* Clock.currentTimeMillis) - startedAt
      yield* Effect.sleep(Duration.seconds(editGap(Math.max(progress.min_render_interval, 0.1), age)))
      const heartbeat =
        isStill(run.state) || drawn?.away ? Duration.infinity : Duration.seconds(progress.heartbeat_interval)
      yield* Effect.timeoutOption(
        run.until(
          (status) =>
            status !== drawn?.status ||
            run.activity.version !== drawn.version ||
            machines.isAway(run.job) !== drawn.away,
        ),
        heartbeat,
      )
      const content = yield* draw
      // An edit made now could take the place of the last message's own.
      if (finished() || JSON.stringify(content) === shown) return
      yield* transport.edit(at.chat, messageId, content, "progress")
      shown = JSON.stringify(content)
    }).pipe(
      Effect.catchTag("Unreachable", () =>
        Effect.sync(() => {
          drawn = undefined
        }),
      ),
    )

    if (run.status.messageId === undefined) yield* announce
    if (!finished()) yield* Effect.raceFirst(Effect.forever(refresh), run.until(finished))
  },
  Effect.catchTag("Refused", (refusal) => Effect.logDebug(`No progress is shown: ${refusal.message}`)),
)
