import { duration } from "@untether/chat"
import { Configuration } from "@untether/config"
import type { Prompt } from "@untether/core"
import { Clock, Duration, Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { newId } from "../ids.ts"
import { Engines } from "../machines/engines.ts"
import { enginesOn } from "../machines/machine-engines.ts"
import type { Arrival } from "../routing/arrival.ts"
import { Bindings } from "../routing/bindings.ts"
import { type Job, type SessionChoice, withContext } from "../routing/job.ts"
import { scopeOf } from "../routing/place.ts"
import type { Route } from "../routing/route.ts"
import { Router } from "../routing/router.ts"
import type { Draft } from "../runs/hooks/extensions.ts"
import { Offers } from "../runs/offers.ts"
import { Runs } from "../runs/runs.ts"
import { Database } from "../store/database.ts"
import { downloadImages, refuseFiles } from "./attachments.ts"
import { doubtPromptBranch } from "./doubts.ts"
import { PendingContext } from "./pending-context.ts"
import { askFeatures, pointedAt, runRepliedTo } from "./pointed-at.ts"
import { directivesIn, isEngineCommand } from "./revise.ts"
import { speakerLine } from "./speaker.ts"

/** A prompt that waited longer than this for the bridge may no longer be wanted. */
const STALE_AFTER = Duration.hours(1)

const COMMAND_GOES_ALONE =
  "An engine's own command has to go alone, so the message that you replied to was not passed on. Reply again in plain words if it is needed."

export interface PromptOptions extends Pick<Draft, "before" | "after"> {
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

/** A message that follows a guessed branch, by a reply or by its topic's binding, must not create it either. */
const guessAhead = Effect.fnUntraced(function* ({ context: { value } }: Route) {
  const guess = (yield* Runs)
    .all()
    .find(({ job }) => job.unplaced?.guess && job.project === value.project && job.branch === value.branch)?.job
    .unplaced?.guess
  return guess && { ...guess, otherwise: { branch: guess.otherwise.branch } }
})

/** Routes a message and puts it into the run queue. */
export const startPrompt = Effect.fnUntraced(function* (arrival: Arrival, options: PromptOptions = {}) {
  const { place, message, once } = arrival
  if (options.text !== undefined) yield* refuseFiles(message.attachments)
  const said = { ...message, text: options.text ?? message.text }
  const given = yield* askFeatures({ ...arrival, message: said })
  if (given === "handled") return
  const router = yield* Router
  const pending = yield* PendingContext
  const bindings = yield* Bindings
  const routed = yield* router.resolve(place, said)
  // A plain message for the bridge's own machine has been doubted already.
  const mayDoubt = options.text !== undefined || routed.machine !== undefined
  const route = mayDoubt ? yield* doubtPromptBranch(arrival, routed) : routed
  if (!route) return
  const known = yield* (yield* Engines).get(route.engine.value)
  const missing = known.runner._tag === "Right" && (yield* (yield* enginesOn(route)).obstacle(known))
  if (missing) return yield* missing
  const target = yield* router.jobTarget(place, { ...route, guess: route.guess ?? (yield* guessAhead(route)) })
  const config = yield* (yield* Configuration).current
  const scope = scopeOf(config, place)
  const isShared = place.at.topic !== undefined || !["Stored", "New"].includes(target.session._tag)
  const typed = route.prompt || "continue"
  const own: Prompt = {
    text: [[options.before, typed].filter(Boolean).join(" "), options.after].filter(Boolean).join("\n\n"),
    images: yield* downloadImages(message.attachments),
  }
  // Added text would keep an engine from running its own command, so what was kept waits for the next prompt.
  const isCommand = isEngineCommand(own.text)
  const runId = route.fresh && !options.session && !isCommand && (yield* runRepliedTo(arrival))
  const predecessor = runId ? ({ runId, because: "reply" } as const) : undefined
  const session = options.session ?? target.session
  const replied = yield* pointedAt(arrival, { ...target, session, predecessor }, given)

  // If a power cut takes the job, its message is handled again.
  yield* Effect.gen(function* () {
    const prompt = isCommand ? own : [replied, (yield* pending.take(place)) ?? { text: "" }].reduce(withContext, own)
    if (isCommand && (replied.text || replied.images?.length))
      yield* (yield* Delivery).say(place.at, COMMAND_GOES_ALONE, { replyTo: message.id, silent: true })
    const job: Job = {
      ...target,
      id: newId(),
      replyTo: message.id,
      session,
      predecessor,
      prompt,
      typed,
      written: { directives: directivesIn(said.text, route), images: own.images?.length ?? 0 },
      speaker: isShared && !isCommand ? speakerLine(config, message) : undefined,
    }
    if (scope.topic !== undefined && route.context.source === "directive")
      yield* bindings.bind(scope, route.context.value)
    if (scope.topic !== undefined && place.chatKind === "private") yield* bindings.nameAfter(scope, typed)

    const age = (yield* Clock.currentTimeMillis) - message.sentAt
    if (age > Duration.toMillis(STALE_AFTER)) return yield* offerToRun(job, age)
    const steers = route.settings.followUps.value === "steer"
    const wantsToSteer = options.steer ?? (steers && "unless a request waits")
    yield* (yield* Runs).submit(job, { wantsToSteer, openUntil: yield* pending.openUntil })
  }).pipe(once, (yield* Database).unflushed)
})
