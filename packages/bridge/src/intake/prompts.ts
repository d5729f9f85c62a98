import { duration, type Edit, sameAddress } from "@untether/chat"
import { Configuration } from "@untether/config"
import type { Prompt } from "@untether/core"
import { Clock, Duration, Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { newId } from "../ids.ts"
import { Engines } from "../machines/engines.ts"
import type { Arrival } from "../routing/arrival.ts"
import { Bindings } from "../routing/bindings.ts"
import { type Job, type SessionChoice, withContext } from "../routing/job.ts"
import { scopeOf } from "../routing/place.ts"
import { Router } from "../routing/router.ts"
import type { Draft } from "../runs/hooks/extensions.ts"
import { Offers } from "../runs/offers.ts"
import { Runs } from "../runs/runs.ts"
import { downloadImages } from "./attachments.ts"
import { PendingContext } from "./pending-context.ts"
import { askFeatures, pointedAt } from "./pointed-at.ts"

/** A prompt that waited longer than this for the bridge may no longer be wanted. */
const STALE_AFTER = Duration.hours(1)

export interface PromptOptions extends Omit<Draft, "message"> {
  /** In place of the message's own text. */
  readonly text?: string
  readonly session?: SessionChoice
  /** In place of the scope's choice for follow-ups. */
  readonly steer?: boolean | undefined
}

const offerToRun = Effect.fnUntraced(function* (job: Job, age: number) {
  const buttons = [yield* (yield* Offers).make(job.place.at.chat, [{ label: "▶️ Run now", job }])]
  const text = `This was sent ${duration(age)} ago, while the bridge was down, so it has not been run.`
  yield* (yield* Delivery).say(job.place.at, text, { replyTo: job.replyTo, buttons })
})

/** Routes a message and puts it into the run queue. */
export const startPrompt = Effect.fnUntraced(function* (arrival: Arrival, options: PromptOptions = {}) {
  const { place, message, once } = arrival
  const given = yield* askFeatures(arrival)
  if (given === "handled") return
  const router = yield* Router
  const pending = yield* PendingContext
  const bindings = yield* Bindings
  const route = yield* router.resolve(place, { ...message, text: options.text ?? message.text })
  const engines = yield* Engines
  const known = yield* engines.get(route.engine.value)
  const missing = known.runner._tag === "Right" && engines.obstacle(known)
  if (missing) return yield* missing
  const target = yield* router.target(place, route)
  const scope = scopeOf(yield* (yield* Configuration).current, place)
  const typed = route.prompt || "continue"
  const own: Prompt = {
    text: [[options.before, typed].filter(Boolean).join(" "), options.after].filter(Boolean).join("\n\n"),
    images: yield* downloadImages(message.attachments),
  }
  const replied = yield* pointedAt(arrival, { ...target, session: options.session ?? target.session }, given)

  yield* Effect.gen(function* () {
    // Added text would keep an engine from running its own command, so what was kept waits for the next prompt.
    const extras = /^\/[\w:-]+(\s|$)/.test(own.text) ? [] : [replied, (yield* pending.take(place)) ?? { text: "" }]
    const prompt = extras.reduce(withContext, own)
    const job: Job = {
      ...target,
      id: newId(),
      replyTo: message.id,
      session: options.session ?? target.session,
      prompt,
      typed,
    }
    if (scope.topic !== undefined && route.context.source === "directive")
      yield* bindings.bind(scope, route.context.value)
    if (scope.topic !== undefined && place.chatKind === "private") yield* bindings.nameAfter(scope, typed)

    const age = (yield* Clock.currentTimeMillis) - message.sentAt
    if (age > Duration.toMillis(STALE_AFTER)) return yield* offerToRun(job, age)
    const wantsToSteer = options.steer ?? route.settings.followUps.value === "steer"
    yield* (yield* Runs).submit(job, { wantsToSteer, openUntil: yield* pending.openUntil })
  }).pipe(once)
})

/** Editing a prompt that is still queued changes it. Any other edit is ignored. */
export const editPrompt = Effect.fnUntraced(function* ({ at, id, text }: Edit) {
  const find = (yield* Runs).all
  const queued = () =>
    find().find(({ job, status }) => status.phase === "queued" && job.replyTo === id && sameAddress(job.place.at, at))
  const place = queued()?.job.place
  if (!place) return
  const { prompt: typed } = yield* (yield* Router).resolve(place, {
    text: text.replace(/^\s*\/(queue|steer|continue|new)(@\w+)?\s/i, ""),
  })
  const run = queued()
  if (run?.job.typed === undefined || typed === "") return
  const { prompt, typed: before } = run.job
  yield* (yield* Runs).amend(run, { typed, prompt: { ...prompt, text: prompt.text.replace(before, () => typed) } })
})
