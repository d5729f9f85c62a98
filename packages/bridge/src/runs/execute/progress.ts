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
import { type Progress, progressOf } from "../view/progress.ts"
import type { LiveRun } from "../writer.ts"

/** Seconds between edits. They slow as a run ages, since Telegram counts them against the chat's budget. */
export const editGap = (least: number, ageMs: number) => Math.max(least, Math.min(10, ageMs / 20_000))

/** Long enough for a few words to come, or for an answer that is ready at once to need no edit. */
const GATHER_FIRST_WORDS = "60 millis"

/** Seconds between edits where there is no budget. Each carries the whole message, so a long one is redrawn less often. */
const fluidGap = (length: number) => Math.max(0.08, length / 50_000)

/** A request may wait all night, which is not worth an edit every half minute. */
const isStill = (state: Run["state"]) => state === "queued" || state === "waiting"

/** Keeps a run's one progress message up to date, until the run finishes or its chat moves. */
export const showProgress = Effect.fnUntraced(
  function* ({ view: run, dispatch }: LiveRun, steerable: () => boolean) {
    const transport = yield* Transport
    const configuration = yield* Configuration
    const machines = yield* Machines
    const { at } = run.job.place
    const finished = () => run.status.phase === "finished" || run.job.place.at.chat !== at.chat
    const link = () => machines.linkOf(run.job)?._tag
    const inputs = () => ({
      status: run.status,
      version: run.activity.version,
      wordsVersion: run.activity.wordsVersion,
      link: link(),
    })
    /** What was last drawn, and from what. */
    let drawn: (Progress & ReturnType<typeof inputs>) | undefined
    /** What the message shows. Absent when that is not known, so that an edit is owed. */
    let shown: Content | undefined
    /** The agent's first words have been drawn. */
    let spoke = false

    const isStale = () =>
      run.status !== drawn?.status || run.activity.version !== drawn.version || link() !== drawn.link
    /** Words also leave the message, when they are sent ahead of a card. */
    const hasNewWords = () =>
      run.activity.wordsVersion !== (drawn?.wordsVersion ?? 0) || (spoke && run.status.sent !== drawn?.status.sent)

    const draw = Effect.map(Effect.zip(configuration.current, Clock.currentTimeMillis), ([config, now]) => {
      const from = inputs()
      const view = { config, now, limits: transport.limits, steerable: steerable(), link: from.link }
      drawn = { ...from, ...progressOf(run, view) }
      spoke ||= drawn.speaks
      return drawn.content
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
        shown = content
        return transport.send(at, content, options)
      }
      const messageId = yield* throughOutages(Effect.flatMap(draw, send))
      yield* Effect.gen(function* () {
        if (finished()) return yield* (yield* Delivery).remove(at.chat, messageId)
        yield* dispatch(Input.ProgressShown({ messageId }))
        yield* (yield* origins).set(at.chat, messageId, { ...run.origin, sessionId: undefined, about: ABOUT.progress })
      }).pipe((yield* Database).unflushed)
    })

    const firstWords = Effect.zipRight(
      run.until(() => !spoke && hasNewWords()),
      Effect.sleep(GATHER_FIRST_WORDS),
    )

    const editIsDue = Effect.gen(function* () {
      const { progress } = yield* configuration.current
      const { startedAt } = run.status
      const { unmetered } = transport.limits
      const least = Math.max(progress.min_render_interval, 0.1)
      const age = startedAt === undefined || unmetered ? 0 : (yield* Clock.currentTimeMillis) - startedAt
      const change = Effect.suspend(() => {
        const still = isStill(run.state) || (drawn?.link ?? "Up") !== "Up"
        const heartbeat = still ? Duration.infinity : Duration.seconds(progress.heartbeat_interval)
        return Effect.timeoutOption(
          run.until(() => shown === undefined || isStale()),
          heartbeat,
        )
      })
      const wordsGap = unmetered ? fluidGap(shown?.body.text.length ?? 0) : least
      const due = Effect.raceFirst(
        Effect.delay(change, Duration.seconds(editGap(least, age))),
        Effect.delay(run.until(hasNewWords), Duration.seconds(wordsGap)),
      )
      yield* spoke ? due : Effect.raceFirst(due, firstWords)
    })

    const edit = Effect.gen(function* () {
      const wasSilent = !spoke
      let content = yield* draw
      // An edit made now could take the place of the last message's own.
      if (finished() || JSON.stringify(content) === JSON.stringify(shown)) return
      const latest = Effect.gen(function* () {
        if (isStale() && !finished()) content = yield* draw
        return content
      })
      const options = { latest, eager: wasSilent && spoke }
      shown = undefined
      yield* transport.edit(at.chat, run.status.messageId ?? "", content, "progress", options)
      shown = content
    }).pipe(Effect.catchTag("Unreachable", () => Effect.void))

    const wordsHeldUp = Effect.flatMap(firstWords, () => (spoke ? Effect.never : Effect.void))
    /** The first words do not wait behind an edit that is keeping to the chat's pace, but take its place. */
    const editOrGiveWay = Effect.repeat(Effect.raceFirst(Effect.as(edit, false), Effect.as(wordsHeldUp, true)), {
      while: (gaveWay) => gaveWay,
    })
    const refresh = Effect.flatMap(editIsDue, () => (spoke ? edit : editOrGiveWay))

    if (run.status.messageId === undefined) yield* announce
    if (!finished()) yield* Effect.raceFirst(Effect.forever(refresh), run.until(finished))
  },
  Effect.catchTag("Refused", (refusal) => Effect.logDebug(`No progress is shown: ${refusal.message}`)),
)
