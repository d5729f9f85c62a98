import {
  Database,
  Delivery,
  type Job,
  machineFor,
  newId,
  Offers,
  Router,
  Spool,
  type TapCall,
} from "@untether/bridge/api"
import { bold, dotted, lines, type Piece, paragraphs, rich } from "@untether/chat"
import { Duration, Effect, Either, Fiber } from "effect"
import { beneath, sayingIfAway } from "../away.ts"
import { type Destination, post } from "../destination.ts"
import { button, nameOf, opposite, rowWith } from "./buttons.ts"
import { cleanSentence } from "./card-view.ts"
import { type Cards, keepCard } from "./cards.ts"
import { askToConfirm, busyFor, draftKey, SETTLED } from "./confirm.ts"
import { OUTPUT_SHOWN, outcomeView, taskAfter, WORDING } from "./outcome-view.ts"
import { type Confirmation, records } from "./records.ts"
import { leaveBranch } from "./removed.ts"
import type { UnderWay } from "./under-way.ts"

/** A quicker step goes straight to its outcome. */
const SAY_BUSY_AFTER = "1 second"
/** By now the person may have looked away, and an edit would not notify them. */
const NOTIFY_AFTER = Duration.seconds(10)
const CUT_OFF = "A restart came in between, so this may be done already"
const CHANGED = "Things changed after this was shown, so nothing was done. Check it again."

/** A job for the session that a reply to the confirmation would continue. */
const jobFor = Effect.fnUntraced(function* (
  { place, messageId }: TapCall,
  { origin, folder }: Confirmation,
  text: string,
) {
  const { owner, engine } = yield* (yield* Router).resolve(place, {
    text: "",
    replyTo: { id: messageId, text: "", fromBot: true },
  })
  const { machine, project, branch, sessionId } = origin
  return {
    ...{ id: newId(), place, owner, machine, project, branch, folder: origin.folder },
    engine: origin.engine ?? engine.value,
    directory: folder.directory,
    session: sessionId === undefined ? { _tag: "Stored" } : { _tag: "Given", sessionId },
    prompt: { text, literal: true },
  } satisfies Job
})

const reportFailure = Effect.fnUntraced(function* (
  tap: TapCall,
  destination: Destination,
  confirmation: Confirmation,
  body: Piece,
  task?: string,
) {
  const { origin, step, side } = confirmation
  const { chat } = tap.place.at
  const cardId = yield* keepCard(chat, origin)
  const job = task && Either.getOrUndefined(yield* Effect.either(jobFor(tap, confirmation, task)))
  const [offer] = job ? yield* (yield* Offers).make(chat, [{ label: "Ask the agent", job }]) : []
  const again = button("Try again…", cardId, nameOf(step), side)
  const buttons = [rowWith(side, again, offer ?? button("Show the branch", cardId, "show"))]
  yield* post(destination, { body: rich(body), buttons, origin })
})

/**
 * Takes a confirmed step. The tap stays in the inbox until the outcome is stored,
 * so after a crash it is handled again, and the machine, asked with the same id, gives the first answer.
 */
export const carryOut = Effect.fnUntraced(function* (cards: Cards, underWay: UnderWay, tap: TapCall) {
  const { place, messageId, id } = tap
  const { chat } = place.at
  const delivery = yield* Delivery
  const { confirmations, drafts } = yield* records
  const confirmation = yield* Effect.tap(confirmations.get(chat, id), (found) =>
    found ? confirmations.set(chat, id, { ...found, started: true }) : Effect.void,
  ).pipe((yield* Database).transaction)
  if (!confirmation) return { toast: SETTLED }
  const { origin, folder, step, plan, state, message, side, started } = confirmation
  const { doing, notDone } = WORDING[plan._tag]

  const machine = yield* machineFor(origin)
  // Once asked for, the step may have been taken, so from then on a lost link is waited out.
  const reachable = started ? Effect.void : Effect.asVoid(machine.home)

  // A worktree that is half removed is worse than either.
  const canCancel = plan._tag !== "Remove"
  const buttons = canCancel ? [[button("Cancel", id, "cancel")]] : undefined
  const sayingBusy = yield* Effect.fork(
    Effect.delay(delivery.say(place.at, doing, { edits: messageId, buttons }), SAY_BUSY_AFTER),
  )
  const [took, ended] = yield* reachable.pipe(
    Effect.zipRight(
      canCancel ? underWay.list(tap, machine, dotted(doing, origin.branch ?? origin.project)) : Effect.void,
    ),
    Effect.zipRight(busyFor(origin, step)),
    Effect.flatMap((busy) =>
      machine.patient.workspace
        .runGit({ folder, step, busy, callId: id, state, message })
        .pipe(sayingIfAway(origin, beneath(tap))),
    ),
    Effect.either,
    Effect.timed,
  )
  yield* Fiber.interrupt(sayingBusy)

  const output = Either.isRight(ended) ? ended.right.output : ""
  const file = output.length > OUTPUT_SHOWN && (yield* (yield* Spool).text("output.txt", output))
  const log = file ? [{ to: place.at, body: rich(""), file, silent: true, origin }] : []
  const destination: Destination = {
    to: place.at,
    ...(Duration.greaterThan(took, NOTIFY_AFTER) ? { replaces: messageId } : { edits: messageId }),
    once: (sending) =>
      tap.once(Effect.zipLeft(sending, Effect.zipRight(confirmations.remove(chat, id), delivery.post(...log)))),
  }
  const refused = (error: { readonly message: string }) =>
    reportFailure(
      tap,
      destination,
      confirmation,
      lines(bold(started ? CUT_OFF : notDone), cleanSentence(error.message)),
    )

  yield* Effect.gen(function* () {
    if (Either.isLeft(ended)) return yield* refused(ended.left)
    const outcome = ended.right
    if (outcome.result === "changed")
      return yield* Effect.catchAll(askToConfirm(destination, { origin, step, side: opposite(side) }, CHANGED), refused)
    const body = outcomeView(confirmation, outcome)
    if (outcome.result !== "done")
      return yield* reportFailure(tap, destination, confirmation, body, taskAfter(confirmation, outcome))
    yield* drafts.remove(chat, draftKey(plan, origin) ?? "")
    if (plan._tag !== "Remove")
      return yield* Effect.orElse(cards.show(destination, origin, { above: body }), () =>
        post(destination, { body, origin }),
      )
    const next = yield* leaveBranch(place, origin)
    yield* post(destination, {
      body: paragraphs(body, next),
      origin: { machine: origin.machine, project: origin.project },
    })
  })
  return {}
}, Effect.scoped)
