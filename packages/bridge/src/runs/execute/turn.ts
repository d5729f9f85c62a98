import { Transport } from "@untether/chat"
import { Configuration } from "@untether/config"
import { type Action, type AgentMessage, consume, isRequest, Transcript, withoutRepeats } from "@untether/core"
import { type JournalEntry, makeTextJoiner } from "@untether/machine"
import { Effect, Fiber, FiberHandle, FiberRef, LogLevel, Stream } from "effect"
import { newId } from "../../ids.ts"
import { Engines } from "../../machines/engines.ts"
import { machineFor } from "../../machines/machines.ts"
import { Grants, grantFor } from "../../requests/grants.ts"
import { kindFor } from "../../requests/kinds.ts"
import { Secrets } from "../../secrets.ts"
import { Database } from "../../store/database.ts"
import { Extensions } from "../hooks/extensions.ts"
import { saidStore } from "../state/said-store.ts"
import type { Turn } from "../state/state.ts"
import { Input } from "../step/messages.ts"
import { takesGrants } from "../step/requests.ts"
import { retryPolicy } from "../step/retries.ts"
import { type LiveRun, report } from "../writer.ts"
import { sendPrompt } from "./send.ts"
import { warnOfStalls } from "./stalls.ts"
import { granteeOf } from "./writes.ts"

/** The others only show in progress, and a run can have 100,000 of them. */
const hasEffect = ({ detail }: Action) =>
  isRequest(detail) ||
  (detail.kind === "notice" && detail.urgent) ||
  ["usage", "schedule", "warning"].includes(detail.kind)

const onAction = Effect.fnUntraced(function* (
  run: LiveRun,
  turnId: string,
  seq: number,
  event: Action,
  transcript: Transcript,
) {
  const { view } = run
  const { detail } = event
  const extensions = yield* Extensions
  const asks = detail.kind === "approval" && event.phase !== "completed" && takesGrants(view.status)
  const kind = asks ? kindFor(detail, (yield* (yield* Configuration).current).security.grantable_commands) : undefined
  const { approvals } = yield* Grants
  const granted = yield* Effect.exists(asks ? [grantFor(detail), kind] : [], (grant) =>
    grant ? approvals.has(granteeOf(view), grant.key) : Effect.succeed(false),
  )
  // A schedule is kept before its number is, so that a crash between the two repeats it rather than loses it.
  if (detail.kind === "schedule") yield* extensions.each((hooks) => hooks.onReport?.(view, detail))
  // While a subagent asks, the agent itself may be halfway through a message.
  const bySubagent = detail.kind === "approval" && detail.subagent
  const said =
    isRequest(detail) && event.phase !== "completed" && !granted && !bySubagent ? transcript.messages : undefined
  yield* report(run, Input.Acted({ turnId, seq, event, token: newId(), granted, kind, said }))
  if (detail.kind === "usage") yield* extensions.each((hooks) => hooks.onReport?.(view, detail))
})

/** A message is stored once something follows it, or after this long, so that the usual answer waits for no disk. */
const KEEP_NEWEST_AFTER = "2 seconds"

/** `flushSaid` puts it on the disk. A store that fails must not cost the turn. */
const keepSaid = Effect.fnUntraced(function* (turnId: string, id: string, message: AgentMessage | undefined) {
  if (!message) return
  const text = yield* (yield* Secrets).redact(message.text)
  yield* (yield* Database).unflushed((yield* saidStore).set(turnId, id, { ...message, text }))
}, Effect.catchAllDefect(Effect.logError))

const flushSaid = Effect.catchAllDefect(
  Effect.flatMap(Database, ({ flush }) => flush),
  Effect.logError,
)

/** A bridge that has followed the turn from its start knows all that was said. Any other has only what was stored. */
const reportLost = Effect.fnUntraced(function* (run: LiveRun, turnId: string, { messages }: Transcript) {
  const said = messages.length > 0 ? messages : withoutRepeats(yield* (yield* saidStore).get(turnId))
  yield* report(run, Input.TurnLost({ turnId, said }))
})

/** Where edits are seconds apart, a draft for each word would only keep both ends and the link busy. */
const METERED_DRAFT_GAP = 250

const trace = ({ event }: JournalEntry) =>
  Effect.annotateLogs(Effect.logDebug(JSON.stringify(event)), { pipeline: true })

/** Sends the prompt, which the worker takes only once, and reads the turn's journal from its start to its end. */
export const followTurn = Effect.fnUntraced(function* (run: LiveRun, turn: Turn, resumed: boolean) {
  const { view, activity } = run
  const { engine } = view.job
  const machine = (yield* machineFor(view.job)).patient.calls
  const clock = yield* Effect.clock
  const turnId = turn.id
  const transcript = new Transcript()
  activity.said = transcript
  const keeping = yield* FiberHandle.make()
  const keepSoon = (id: string) =>
    FiberHandle.run(
      keeping,
      Effect.delay(
        Effect.suspend(() => Effect.zipRight(keepSaid(turnId, id, transcript.message(id)), flushSaid)),
        KEEP_NEWEST_AFTER,
      ).pipe(Effect.interruptible),
      { onlyIfMissing: true },
    )
  const draftGap = (yield* Transport).limits.unmetered ? undefined : METERED_DRAFT_GAP
  const journalOf = (id: string) => machine.Events({ turnId: id, after: 0, draftGap })
  const note = (event: Action) => {
    activity.note(event, clock.unsafeCurrentTimeMillis())
    run.touch()
  }

  let flushOwed = false
  const onEntry = ({
    seq,
    event,
    limit,
  }: JournalEntry): Effect.Effect<void, never, Configuration | Database | Engines | Extensions | Grants | Secrets> => {
    if (event._tag === "Started") return report(run, Input.TurnBegan({ turnId, event }))
    if (event._tag === "Completed")
      return Effect.gen(function* () {
        yield* FiberHandle.clear(keeping)
        // The answer's own commit covers it.
        flushOwed = false
        const retries = retryPolicy(yield* (yield* Configuration).current)
        const capabilities = (yield* (yield* Engines).find(engine))?.capabilities ?? { plans: true }
        yield* report(run, Input.TurnEnded({ turnId, event: transcript.complete(event), limit, retries, capabilities }))
      })
    note(event)
    const routine = seq <= turn.seen || (view.status.promptAccepted && !hasEffect(event))
    const acted = routine ? Effect.void : onAction(run, turnId, seq, event, transcript)
    const { newestId } = transcript
    const followed = transcript.note(event)
    return Effect.gen(function* () {
      if (newestId !== undefined && newestId !== transcript.newestId) {
        yield* FiberHandle.clear(keeping)
        yield* keepSaid(turnId, newestId, followed)
        flushOwed = true
      }
      if (event.id === transcript.newestId) yield* keepSoon(event.id)
      yield* acted
    })
  }

  /** A replay can bring hundreds of messages at once, which share one wait for the disk. */
  const onEntries = Effect.fnUntraced(function* (entries: Iterable<JournalEntry>) {
    flushOwed = false
    yield* Effect.forEach(entries, onEntry, { discard: true })
    if (flushOwed) yield* flushSaid
  })

  yield* Effect.gen(function* () {
    for (const earlier of resumed ? (view.status.earlier ?? []) : [])
      yield* Effect.ignore(
        consume(journalOf(earlier), ({ event }) => Effect.sync(() => event._tag === "Action" && note(event))),
      )
    const start = sendPrompt(view, turn)
    if (!turn.atOnce) yield* start
    activity.lastSignAt = clock.unsafeCurrentTimeMillis()
    yield* Effect.forkScoped(warnOfStalls(run))
    const tracing = LogLevel.lessThanEqual(yield* FiberRef.get(FiberRef.currentMinimumLogLevel), LogLevel.Debug)
    const entries = tracing ? Stream.tap(journalOf(turnId), trace) : journalOf(turnId)
    const read = Effect.suspend(() => {
      const join = makeTextJoiner()
      return Stream.runForEachChunk(entries, (chunk) => onEntries(Array.from(chunk, join)))
    })
    if (!turn.atOnce) return yield* read
    // Reading need not wait a round trip for the prompt to arrive, though it may then get there first.
    const sending = yield* Effect.forkScoped(Effect.interruptible(start))
    yield* Effect.catchTag(read, "UnknownTurn", () => Effect.zipRight(Fiber.join(sending), read))
  }).pipe(
    Effect.catchTags({
      UnknownTurn: () => Effect.zipRight(FiberHandle.clear(keeping), reportLost(run, turnId, transcript)),
      Misplaced: () => report(run, Input.TurnMisplaced({ turnId })),
    }),
  )
}, Effect.scoped)
