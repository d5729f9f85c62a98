import {
  type Command,
  Delivery,
  type EditedPrompt,
  enginesOn,
  History,
  type Job,
  knownEngine,
  Machines,
  newId,
  originOf,
  problem,
  Runs,
  SessionStore,
  sessionKeyOf,
  type TapAnswer,
  type TapCall,
  workspaceFor,
} from "@untether/bridge/api"
import { makeLocks } from "@untether/core"
import { Array as Arr, Effect, Either } from "effect"
import { beneath, sayingIfAway } from "../away.ts"
import { underRerunOffer } from "./buttons.ts"
import type { Notes } from "./notes.ts"
import { type RerunOffer, records, type SentPrompt } from "./records.ts"
import { offerView, rerunView } from "./rerun-view.ts"
import { pathsOf, type Reverser, reversalOf } from "./reverse.ts"
import { runsSince, type Since } from "./since.ts"
import type { Turns } from "./turns.ts"
import { planUndoOfAll, requireQuiet } from "./undo-plan.ts"

const LAPSED: TapAnswer = { refusal: "That has been settled, replaced by a newer edit, or has lapsed." }
const FOLDER_GONE = "The folder that it ran in has been removed, so there is nothing to go back to."
const NOT_IN_PLACE =
  "It cannot take the old one's place, so sending it undoes nothing. `/undo` takes back a turn's files."

/** How the agent comes to be without the turns, or why it cannot. A running turn may tell its mark only at its end. */
const wayToForget = Effect.fnUntraced(function* ({ prompt, unfinished }: Since, { engine }: Job) {
  const { job, start } = prompt
  if (engine !== job.engine)
    return Either.right(`${engine} starts a new session, and is told what came before that prompt.`)
  if (start === "new session") return Either.right("The agent starts a new session, as that prompt did.")
  if (!(yield* (yield* enginesOn(job)).runner(engine)).copySession)
    return Either.left(`${engine} cannot copy a conversation`)
  return start || unfinished.some((run) => run.job.id === job.id)
    ? Either.right("The agent goes on from a copy of the conversation as it stood before that prompt.")
    : Either.left(`${engine} did not say where that prompt began`)
})

const hasFolder = (job: Job) => Effect.flatMap(workspaceFor(job), ({ isDirectory }) => isDirectory(job.directory))

/** The edited job as one more prompt, with nothing taken back. */
const asFollowUp = (job: Job, { job: old, sessionId }: SentPrompt): Job => {
  const sameSession: Job["session"] =
    sessionId === undefined ? { _tag: "OfRun", runId: old.id } : { _tag: "Given", sessionId }
  if (job.engine === old.engine) return { ...job, session: sameSession, predecessor: undefined }
  return { ...job, session: { _tag: "New" }, predecessor: { runId: old.id, because: "edit" } }
}

/** Editing a prompt offers to undo its turn and the later ones, and to run it again from there. */
export const makeRerun = (turns: Turns, notes: Notes, reverser: Reverser) => {
  const planFor = (chat: string, { ids }: Since) => Effect.flatMap(turns.ofRuns(chat, ids), planUndoOfAll)

  /** Gives the effect that stores and sends the offer, or why there is nothing to offer. */
  const prepareOffer = Effect.fnUntraced(function* (messageId: string, since: Since, edited: Job) {
    const { at } = edited.place
    if (!(yield* hasFolder(edited))) return Either.left(FOLDER_GONE)
    const undo = yield* planFor(at.chat, since)
    const way = yield* wayToForget(since, edited)
    if (Either.isLeft(way) && undo.steps.length === 0)
      return Either.left(`${way.left}, and there are no files to undo.`)
    const offer: RerunOffer = {
      job: { ...edited, id: newId() },
      runIds: since.ids,
      unfinished: since.unfinished.map(({ job }) => job.id),
      paths: pathsOf(undo.steps),
      forgets: Either.isRight(way),
    }
    const conversation = Either.getOrElse(
      way,
      (why) => `${why}, so the agent will still remember all this. It is told of the undo.`,
    )
    const buttons = underRerunOffer(offer.forgets ? "Rerun" : "Undo and rerun", messageId, offer.job.id)
    const body = offerView(since, undo, conversation)
    return Either.right(
      Effect.zipRight(
        (yield* records).offers.set(at.chat, messageId, offer),
        (yield* Delivery).post({ to: at, replyTo: messageId, body, buttons }),
      ),
    )
  })

  const onEdit = Effect.fnUntraced(function* ({ arrival: { place, message, once }, revise }: EditedPrompt) {
    const { chat } = place.at
    const { offers } = yield* records
    if ((yield* offers.get(chat, message.id))?.begun)
      return yield* problem("The edit before this one is being rerun. Edit the message again once that has started.")
    yield* offers.remove(chat, message.id)
    const since = yield* runsSince(chat, message.id)
    if (!since) return (yield* turns.begunBy(chat, message.id)) ? { whyNot: NOT_IN_PLACE } : undefined
    const { job } = since.prompt
    if ((yield* Machines).isAway(job)) return { whyNot: `\`${job.machine}\` is away, so nothing can be undone now.` }
    const edited = yield* revise(job)
    if (!edited) return { whyNot: NOT_IN_PLACE }
    // The edit can still be sent when no undo can be planned, as when a link has just been lost.
    const offer = yield* Effect.catchAll(prepareOffer(message.id, since, edited), ({ message: why }) =>
      Effect.succeed(Either.left(`Nothing can be undone now. ${why}`)),
    )
    return Either.isLeft(offer) ? { whyNot: offer.left } : yield* Effect.as(once(offer.right), "handled" as const)
  })

  /** Makes the session that the rerun goes into. A copy has not heard of an undo since the last turn that it holds. */
  const withSession = Effect.fnUntraced(function* (job: Job, { job: old, start }: SentPrompt) {
    const before = (yield* (yield* History).conversationTo(old.id)).slice(0, -1)
    const last = before.at(-1)
    if (job.engine !== old.engine || start === undefined || start === "new session") {
      const own = old.predecessor?.because === "copy" ? undefined : old.predecessor
      const predecessor = start === "new session" ? own : last && ({ runId: last.id, because: "edit" } as const)
      return { ...job, session: { _tag: "New" }, predecessor } satisfies Job
    }
    const { copySession } = yield* (yield* enginesOn(job)).runner(job.engine)
    if (!copySession) return yield* problem(`${job.engine} can no longer copy a conversation, so nothing was undone.`)
    const sessionId = yield* Effect.mapError(copySession(job.directory, start), ({ message }) =>
      problem(
        `The conversation could not be copied, so nothing was undone. ${message} Try again, or tap Just send it.`,
      ),
    )
    for (const { reversed } of yield* turns.ofRuns(
      job.place.at.chat,
      before.map(({ id }) => id),
    ))
      if (reversed && last && reversed.at >= last.startedAt) yield* notes.add({ ...job, sessionId }, reversed)
    return {
      ...job,
      session: { _tag: "Given", sessionId },
      predecessor: last && { runId: last.id, because: "copy" },
    } satisfies Job
  })

  /** All that can fail without harm: it stops the runs, plans the undo and makes the copy. Nothing, if the offer is out of date. */
  const begin = Effect.fnUntraced(function* (messageId: string, offer: RerunOffer) {
    const { job, unfinished } = offer
    const { chat } = job.place.at
    const runs = yield* Runs
    const obstacle = yield* (yield* enginesOn(job)).obstacle(yield* knownEngine(job.engine))
    if (obstacle) return yield* obstacle
    const asOffered = Effect.map(runsSince(chat, messageId), (since) =>
      since?.ids.every((id) => offer.runIds.includes(id)) ? since : undefined,
    )
    // A run that has just finished is neither under way nor in the history yet.
    for (const id of unfinished) if (!runs.get(id)) yield* runs.untilEnded(id)
    const running = (yield* asOffered)?.unfinished
    if (!running || !(yield* hasFolder(job))) return undefined
    yield* requireQuiet(job, offer.paths, unfinished)
    // The queued ones first, or they would start.
    for (const run of Arr.reverse(running)) yield* runs.cancel(run)
    yield* Effect.forEach(running, (run) => runs.untilEnded(run.job.id))

    const since = yield* asOffered
    if (!since || (offer.forgets && Either.isLeft(yield* wayToForget(since, job)))) return undefined
    const { steps } = yield* planFor(chat, since)
    const agreed = new Set([...offer.paths, ...pathsOf(steps.filter(({ turnId }) => unfinished.includes(turnId)))])
    const chosen = steps.map(({ turnId, paths }) => ({ turnId, paths: paths.filter((path) => agreed.has(path)) }))
    const rerun = offer.forgets ? yield* withSession(job, since.prompt) : asFollowUp(job, since.prompt)
    yield* requireQuiet(job, pathsOf(chosen))
    const begun = { job: rerun, undo: reversalOf("undo", chosen, job.id) }
    const { offers, families } = yield* records
    yield* families.set(chat, job.id, since.family)
    return yield* Effect.as(offers.set(chat, messageId, { ...offer, begun }), begun)
  })

  /** The new offer is a message of its own, or the second half of a double tap would accept it unread. */
  const offerAgain = Effect.fnUntraced(function* (
    { place: { at }, messageId: card, once }: TapCall,
    messageId: string,
    { job }: RerunOffer,
  ) {
    const since = yield* runsSince(at.chat, messageId)
    if (!since) return LAPSED
    const offer = yield* prepareOffer(messageId, since, job)
    if (Either.isLeft(offer)) return yield* problem(`${offer.left} Tap Just send it to send the edit.`)
    const outdated = (yield* Delivery).say(at, "More has happened since this offer, so nothing was undone.", {
      edits: card,
    })
    return yield* Effect.as(once(Effect.zipRight(outdated, offer.right)), {})
  })

  const rerun = Effect.fnUntraced(function* (tap: TapCall, messageId: string, offer: RerunOffer) {
    const { at } = tap.place
    const { offers, prompts } = yield* records
    const begun = offer.begun ?? (yield* begin(messageId, offer))
    if (!begun) return yield* offerAgain(tap, messageId, offer)
    const { job, undo } = begun
    const carried =
      undo &&
      (yield* reverser
        .restore(at.chat, undo, (soFar) => offers.set(at.chat, messageId, { ...offer, begun: { job, undo: soFar } }))
        .pipe(
          // Only the first turn's undo can fail, and then no file has changed.
          Effect.tapError(() => offers.set(at.chat, messageId, { ...offer, begun: undefined })),
        ))

    yield* Effect.gen(function* () {
      const undone = carried && (yield* reverser.record(at.chat, carried))
      const old = yield* prompts.get(at.chat, messageId)
      const origin = { ...originOf(old?.job ?? job), sessionId: old?.sessionId }
      const body = rerunView(undone, offer.forgets && origin.sessionId !== undefined)
      yield* (yield* Delivery).post({ to: at, edits: tap.messageId, body, buttons: undone?.buttons, origin })
      yield* offers.remove(at.chat, messageId)
      // The files have gone back, so the chat must too, even if the rerun is refused or cancelled before it starts.
      const key = sessionKeyOf(job)
      const sessions = yield* SessionStore
      if (key) yield* job.session._tag === "Given" ? sessions.set(key, job.session.sessionId) : sessions.drop(key)
      yield* (yield* Runs).submit(job)
    }).pipe(tap.once)
    return {}
  })

  const justSend = Effect.fnUntraced(function* (
    { place: { at }, messageId: card, once }: TapCall,
    messageId: string,
    { job }: RerunOffer,
  ) {
    const since = yield* runsSince(at.chat, messageId)
    if (!since) return LAPSED
    yield* Effect.gen(function* () {
      yield* (yield* records).offers.remove(at.chat, messageId)
      yield* (yield* Delivery).say(at, "Sent as a new message. Nothing was undone.", { edits: card })
      yield* (yield* Runs).submit(asFollowUp(job, since.prompt))
    }).pipe(once)
    return {}
  })

  const onTap = Effect.fnUntraced(function* (tap: TapCall, offerId: string | undefined, messageId: string) {
    const offer = yield* (yield* records).offers.get(tap.place.at.chat, messageId)
    if (!offer || offer.job.id !== offerId) return LAPSED
    if (offer.job.place.sender !== tap.place.sender) return { refusal: "Only its sender can choose that." }
    if (tap.action === "send" && !offer.begun) return yield* justSend(tap, messageId, offer)
    // Or a turn that it cannot stop now would be waited for.
    if (!offer.begun) yield* (yield* Machines).on(offer.job).home
    return yield* rerun(tap, messageId, offer).pipe(sayingIfAway(offer.job, beneath(tap)))
  })

  // An edit and a tap come in different lanes, and both change the message's offer.
  const locks = makeLocks()
  const command: Command = {
    name: "rerun",
    onTap: (tap) => {
      const [offerId, ...rest] = tap.id.split(":")
      const messageId = rest.join(":")
      return locks(`${tap.place.at.chat} ${messageId}`)(onTap(tap, offerId, messageId))
    },
  }
  return {
    command,
    onEdit: (edit: EditedPrompt) => locks(`${edit.arrival.place.at.chat} ${edit.arrival.message.id}`)(onEdit(edit)),
  }
}
