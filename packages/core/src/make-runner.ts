import { Cause, Chunk, type Duration, Effect, ExecutionStrategy, Exit, Scope, Stream } from "effect"
import { isRequest } from "./actions.ts"
import { lawful } from "./contract.ts"
import { watchFolder } from "./disk.ts"
import type { Driver, DriverSession, Engine, EngineMisconfigured, Host } from "./engine.ts"
import { Completed, type RunEvent } from "./events.ts"
import { type EngineError, engineError } from "./failure.ts"
import { type HostOptions, makeHost } from "./host.ts"
import type { Level } from "./levels.ts"
import { boundsOf } from "./policy/bounds.ts"
import { checkInstructions } from "./policy/instructions.ts"
import { removeStalePlaceholders } from "./policy/placeholders.ts"
import { type Prompt, Reply, type Runner, type RunRequest, type Session, type Settings } from "./runner.ts"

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

const checkSupported = (...given: Parameters<typeof unsupportedReason>): Effect.Effect<void, EngineError> => {
  const message = unsupportedReason(...given)
  return message ? Effect.fail(engineError(message)) : Effect.void
}

/** MCP servers can make a start very slow. */
const START_TIMEOUT = "5 minutes"
const REPLY_TIMEOUT = "10 seconds"

/** Limits a call, so that an engine that hangs cannot hang its caller. */
const timeoutOr = <A, E, R, B>(call: Effect.Effect<A, E, R>, duration: Duration.DurationInput, otherwise: B) =>
  Effect.timeoutTo(Effect.interruptible(call), {
    duration,
    onSuccess: (value): A | B => value,
    onTimeout: () => otherwise,
  })

const withContract = (
  engine: Engine,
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
  const lawfulTurn = (turn: Stream.Stream<RunEvent, unknown>, attributes: Record<string, unknown>) => {
    const noteDefect = (cause: Cause.Cause<unknown>) =>
      Effect.sync(() => {
        broken ||= Cause.isDie(cause)
      })
    return Stream.ensuring(
      lawful(engine.id, Stream.tapErrorCause(turn, noteDefect)),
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
        return lawfulTurn(Stream.unwrap(turn), { prompted: true, level: settings.level }).pipe(
          Stream.map((event) => {
            ended = event._tag === "Completed"
            return event
          }),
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
const tiedToFolder = (session: Session, folderGone: Effect.Effect<boolean>): Session => ({
  ...session,
  reusable: (settings) =>
    Effect.flatMap(folderGone, (gone) => (gone ? Effect.succeed(false) : session.reusable(settings))),
})

/** A login may have failed for want of a variable that the allow-list kept back. */
const namingWithheld = (session: Session, { withheld }: Host): Session => {
  const named = (event: RunEvent) => {
    if (event._tag !== "Completed" || event.failure?.kind !== "login" || !withheld) return Effect.succeed(event)
    const { failure } = event
    return Effect.map(withheld, (names) => new Completed({ ...event, failure: { ...failure, withheld: names } }))
  }
  // By the chunk, since a run can have 100,000 events and only its last can be its end.
  const inLast = (events: Chunk.Chunk<RunEvent>) =>
    Chunk.isNonEmpty(events)
      ? Effect.map(named(Chunk.lastNonEmpty(events)), (last) => Chunk.append(Chunk.dropRight(events, 1), last))
      : Effect.succeed(events)
  return { ...session, run: (...turn) => Stream.mapChunksEffect(session.run(...turn), inLast) }
}

const denyRequest = () => Effect.succeed(Reply.Deny({ reason: "Nobody is here to answer. Go on without it." }))

const runOnce = (open: Runner["open"], request: RunRequest) =>
  Effect.gen(function* () {
    const { prompt, cwd = process.cwd(), resume, onRequest = denyRequest, level = "edits", ...rest } = request
    const session = yield* open({ cwd, resume, settings: { ...rest, level } })
    const scope = yield* Effect.scope
    return Stream.mapChunksEffect(session.run(typeof prompt === "string" ? { text: prompt } : prompt), (events) => {
      const answers = Array.from(events).flatMap((event) =>
        event._tag === "Action" && event.phase === "started" && isRequest(event.detail)
          ? [Effect.flatMap(onRequest(event.detail), (reply) => session.respond(event.id, reply))]
          : [],
      )
      return Effect.as(Effect.forEach(answers, Effect.forkIn(scope)), events)
    })
  }).pipe(Stream.unwrapScoped)

/** An engine may list every level without knowing of `sandbox`, so that one counts only if it can check its sandbox. */
const withHeldLevels = (engine: Engine, { checkSandbox }: Driver): Engine => {
  const levels = engine.capabilities.levels.filter((level) => level !== "sandbox" || checkSandbox !== undefined)
  return { ...engine, capabilities: { ...engine.capabilities, levels } }
}

export interface RunnerOptions extends HostOptions {
  /** The engine's config table. */
  readonly options?: unknown
  /** Stands in for this machine, as a replayed engine does. */
  readonly host?: Host
}

/** Configures an engine and puts it under the contract. Its processes end with the scope. */
export const makeRunner = Effect.fnUntraced(function* (
  declared: Engine,
  given: RunnerOptions = {},
): Effect.fn.Return<Runner, EngineMisconfigured, Scope.Scope> {
  const make = yield* declared.configure(given.options ?? {})
  const host = given.host ?? makeHost(declared, given)
  const driver = yield* make(host)
  const engine = withHeldLevels(declared, driver)
  const checkSandbox = ({ level }: Pick<Settings, "level">) =>
    (level === "sandbox" && driver.checkSandbox) || Effect.void
  const neverStarted = () => engineError(`${engine.title} did not start in ${START_TIMEOUT}. Try it in a terminal.`)
  const open: Runner["open"] = Effect.fnUntraced(function* (options) {
    const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
    const safeToRead = (settings: Settings) => checkInstructions(boundsOf(host, options.cwd, settings))
    const tidy = removeStalePlaceholders(options.cwd)
    // Added first, so that it runs once the engine's commands have ended.
    yield* Scope.addFinalizer(scope, tidy)
    const inner = yield* checkSupported(engine, undefined, options.settings).pipe(
      Effect.zipRight(checkSandbox(options.settings)),
      Effect.zipRight(Effect.zip(safeToRead(options.settings), tidy, { concurrent: true })),
      Effect.flatMap(() => timeoutOr(Scope.extend(driver.open(options), scope), START_TIMEOUT, undefined)),
      Effect.filterOrFail((opened) => opened !== undefined, neverStarted),
      Effect.withSpan("Runner.open", { attributes: { engine: engine.id, resumed: options.resume !== undefined } }),
      Effect.catchAllCause((cause) => Effect.succeed<DriverSession>({ run: () => Stream.failCause(cause) })),
    )
    let usedSandbox = false
    const readyFor = (wanted: Pick<Settings, "level">) =>
      Effect.tap(checkSandbox(wanted), () => {
        usedSandbox ||= wanted.level === "sandbox"
      })
    const setLevel: DriverSession["setLevel"] = (wanted) =>
      Effect.matchEffect(readyFor(wanted), {
        onFailure: () => Effect.succeed(false),
        onSuccess: () => inner.setLevel?.(wanted) ?? Effect.succeed(false),
      })
    // Some engines read their instructions again with each turn.
    const run: DriverSession["run"] = (prompt, settings = options.settings) =>
      Effect.zip(safeToRead(settings), readyFor(settings)).pipe(
        Effect.map(() => inner.run(prompt, settings)),
        Stream.unwrap,
        // A command that was cancelled or timed out could not tidy up after itself.
        Stream.ensuring(Effect.when(tidy, () => usedSandbox)),
      )
    return tiedToFolder(
      namingWithheld(withContract(engine, { ...inner, run, setLevel }, options.settings, scope), host),
      yield* watchFolder(options.cwd),
    )
  })
  const run: Runner["run"] = (request) => runOnce(open, { ...request, model: request.model ?? driver.defaults?.model })
  return { ...driver, id: engine.id, capabilities: engine.capabilities, open, run }
})
