import { Cause, type Duration, Effect, Exit, Scope, Stream } from "effect"
import { lawful } from "./contract.ts"
import type { DriverSession, Engine, Host } from "./engine.ts"
import { Completed, type RunEvent } from "./events.ts"
import { type EngineError, engineError } from "./failure.ts"
import type { Level } from "./levels.ts"
import type { Prompt, Session, Settings } from "./runner.ts"

const BRIEFING_END = "\n\n---\n\n"

/** A first prompt as it was typed, without the briefing that was put before it. */
export const withoutBriefing = (text: string): string => {
  const end = text.indexOf(BRIEFING_END)
  return end < 0 ? text : text.slice(end + BRIEFING_END.length)
}

/** Says that an engine lacks a level, and what to do. */
export const lacksLevel = (title: string, level: Level, held: ReadonlyArray<Level>): string =>
  `${title} cannot be held to the ${level} level. Set permissions to ${new Intl.ListFormat("en-AU", { type: "disjunction" }).format(held)}, or use another engine.`

const unsupportedReason = ({ title, capabilities }: Engine, prompt: Prompt | undefined, { level }: Settings) => {
  if (!capabilities.levels.includes(level)) return lacksLevel(title, level, capabilities.levels)
  if (prompt?.images?.length && !capabilities.images)
    return `${title} cannot read images. Send text, or use another engine.`
}

export const checkSupported = (...given: Parameters<typeof unsupportedReason>): Effect.Effect<void, EngineError> => {
  const message = unsupportedReason(...given)
  return message ? Effect.fail(engineError(message)) : Effect.void
}

const REPLY_TIMEOUT = "10 seconds"

/** Limits a call, so that an engine that hangs cannot hang its caller. */
export const timeoutOr = <A, E, R, B>(call: Effect.Effect<A, E, R>, duration: Duration.DurationInput, otherwise: B) =>
  Effect.timeoutTo(Effect.interruptible(call), {
    duration,
    onSuccess: (value): A | B => value,
    onTimeout: () => otherwise,
  })

/** A login may have failed for want of a variable that the allow-list kept back. */
const namingWithheld = (end: Completed, { withheld }: Host) => {
  const { failure } = end
  if (failure?.kind !== "login" || !withheld) return Effect.succeed(end)
  return Effect.map(withheld, (names) => new Completed({ ...end, failure: { ...failure, withheld: names } }))
}

/** Makes a driver's session one that keeps the contract, whatever its engine does. */
export const withContract = (
  engine: Engine,
  host: Host,
  inner: DriverSession,
  initialSettings: Settings,
  scope: Scope.CloseableScope,
): Session => {
  const { respond, reusable } = inner
  const interrupt = inner.interrupt ?? Effect.void
  let briefed = engine.capabilities.instructions === true
  const brief = (prompt: Prompt, { instructions }: Settings): Prompt => {
    if (briefed || !instructions || (!prompt.literal && prompt.text.startsWith("/"))) return prompt
    briefed = true
    return { ...prompt, text: instructions + BRIEFING_END + prompt.text }
  }
  let broken = false
  /** After a defect the engine's state is unknown and its output goes unread, so the session is closed. */
  const lawfulTurn = (
    turn: Stream.Stream<RunEvent, unknown>,
    attributes: Record<string, unknown>,
    atEnd?: Parameters<typeof lawful>[2],
  ) => {
    const noteDefect = (cause: Cause.Cause<unknown>) =>
      Effect.sync(() => {
        broken ||= Cause.isDie(cause)
      })
    return Stream.ensuring(
      lawful(engine.id, Stream.tapErrorCause(turn, noteDefect), atEnd),
      Effect.when(Scope.close(scope, Exit.void), () => broken),
    ).pipe(Stream.withSpan("Session.turn", { attributes: { engine: engine.id, ...attributes } }))
  }
  return {
    run: (prompt, settings = initialSettings) =>
      Stream.suspend(() => {
        let ended = false
        const turn = Effect.map(checkSupported(engine, prompt, settings), () =>
          inner.run(brief(prompt, settings), settings),
        )
        const atEnd = (end: Completed) => {
          ended = true
          return namingWithheld(end, host)
        }
        return lawfulTurn(Stream.unwrap(turn), { prompted: true, level: settings.level }, atEnd).pipe(
          // A turn that nobody listens to any more must not go on working.
          Stream.ensuring(Effect.suspend(() => (ended ? Effect.void : timeoutOr(interrupt, REPLY_TIMEOUT, undefined)))),
        )
      }),
    expect: inner.expect ?? (() => Effect.void),
    holdWrites: (hold, settings) =>
      inner.holdWrites ? timeoutOr(inner.holdWrites(hold, settings), REPLY_TIMEOUT, false) : Effect.succeed(false),
    unprompted: Stream.map(inner.unprompted ?? Stream.empty, (turn) => lawfulTurn(turn, { prompted: false })),
    // Forked: settling a request often interrupts the caller, and the reply must still reach the engine.
    respond: (id, reply) =>
      Effect.interruptible(respond?.(id, reply) ?? Effect.succeed(false)).pipe(
        Effect.forkIn(scope),
        Effect.flatMap((sending) => sending.await),
        Effect.flatMap((exit) => (Exit.isInterrupted(exit) ? Effect.succeed(false) : exit)),
      ),
    steer: inner.steer ?? (() => Effect.succeed(false)),
    setLevel: (wanted) =>
      inner.setLevel && engine.capabilities.levels.includes(wanted.level)
        ? timeoutOr(inner.setLevel(wanted), REPLY_TIMEOUT, false)
        : Effect.succeed(false),
    interrupt,
    reusable: (settings) =>
      reusable && !broken ? timeoutOr(reusable(settings), REPLY_TIMEOUT, false) : Effect.succeed(false),
    busy: inner.busy ?? Effect.succeed(false),
    commands: inner.commands ?? Effect.succeed([]),
  }
}

/** A process whose folder has gone would work somewhere else, even once the folder has been made again. */
export const tiedToFolder = (session: Session, folderGone: Effect.Effect<boolean>): Session => ({
  ...session,
  reusable: (settings) =>
    Effect.flatMap(folderGone, (gone) => (gone ? Effect.succeed(false) : session.reusable(settings))),
})
