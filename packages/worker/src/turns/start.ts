// A turn's first snapshot counts only if it was complete before anything of the turn's could write.
import { eventsOf, type Prompt, type Session, type Settings, type WriteHold } from "@untether/core"
import { type Snapshot, type TurnStart, type WorkspaceError, workspaceError } from "@untether/machine"
import { Effect, Either } from "effect"
import type { Turn } from "./turn.ts"

const PROMPT_WAIT = "1 second"
/** Well under the minute after which some versions of Claude Code stop waiting for a hook, and run the call. */
const WRITE_WAIT = "30 seconds"
const TOLD_AFTER = "500 millis"
/** A snapshot would compete with the engine as that puts its request together. No model answers this soon. */
const HEAD_START = "300 millis"

const WAITING = `Taking a snapshot for /undo before anything is changed. The agent waits ${WRITE_WAIT} at most.`
const GONE_ON = `The snapshot took over ${WRITE_WAIT}, so this turn goes on with no /diff or /undo.`
const STOPPED = "The turn was stopped, so this was not run."

const tooSlow = (limit: string) =>
  workspaceError(
    "failed",
    `Its snapshot took too long, so after ${limit} it went ahead without one. A large repository's first one can, and later ones are quicker.`,
  )

/** A slash command can run a script before any tool does. Some engines look past white space for one. */
export const mayBeCommand = ({ text, literal }: Prompt): boolean => !literal && /^\s*\//.test(text)

/** Only the first outcome counts, so a snapshot that comes after the turn has gone on without it is dropped. */
const settle = (turn: Turn, before: TurnStart["before"]) => {
  const isFirst = !turn.status.value.start
  if (isFirst) turn.update({ start: { before } })
  return isFirst
}

/** False if it had to give up. */
const awaitSnapshot = (turn: Turn, limit: typeof PROMPT_WAIT | typeof WRITE_WAIT) =>
  Effect.timeoutTo(
    turn.status.until(({ start, stopping }) => start ?? stopping),
    { duration: limit, onSuccess: () => true, onTimeout: () => !settle(turn, Either.left(tooSlow(limit))) },
  )

/**
 * Begins a turn's first snapshot, and gives its prompt when that may go: at once if the session can hold back what
 * writes, and otherwise when the snapshot is taken.
 */
export const guardStart = Effect.fnUntraced(function* (
  turn: Turn,
  session: Partial<Pick<Session, "holdWrites">>,
  { settings, engine }: { readonly settings: Settings; readonly engine: string },
  snapshot: Effect.Effect<Snapshot, WorkspaceError>,
) {
  const needed = yield* Effect.makeLatch()
  const take = Effect.map(Effect.either(snapshot), (taken) => settle(turn, taken))
  const tell = (text: string) =>
    Effect.sync(() => turn.journal.append(eventsOf(engine).finish("snapshot", { kind: "notice", text })))

  const waitAndTell = Effect.gen(function* () {
    yield* needed.await
    const waiting = yield* Effect.fork(awaitSnapshot(turn, WRITE_WAIT))
    if ((yield* Effect.timeoutOption(waiting.await, TOLD_AFTER))._tag === "Some") return
    yield* tell(WAITING)
    yield* tell((yield* waiting) ? "" : GONE_ON)
  })
  const hold: WriteHold = Effect.gen(function* () {
    if (turn.gate !== "bypassed") turn.gate = "used"
    yield* needed.open
    // An agent that was refused before it was interrupted could go on, and end the turn as done.
    yield* turn.status.until(({ start, stopping, interrupted, ended }) => (stopping ? interrupted || ended : start))
    return turn.status.value.stopping ? STOPPED : undefined
  })

  // The engine is asked while the bridge is storing that the prompt is about to go.
  const holds = session.holdWrites && (yield* session.holdWrites(hold, settings))
  const prompt = yield* turn.prompt
  if (mayBeCommand(prompt) || !holds) {
    yield* Effect.forkScoped(take)
    return yield* Effect.as(awaitSnapshot(turn, PROMPT_WAIT), prompt)
  }
  turn.hold = hold
  turn.gate ??= "unused"
  const underWay = Effect.zipRight(
    turn.status.until(({ begun }) => begun),
    Effect.sleep(HEAD_START),
  )
  yield* Effect.forkScoped(Effect.zipRight(Effect.raceFirst(needed.await, underWay), take))
  yield* Effect.forkScoped(waitAndTell)
  return prompt
})
