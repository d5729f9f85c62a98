import { Effect, ExecutionStrategy, Scope, Stream } from "effect"
import { isRequest } from "./actions.ts"
import { watchFolder } from "./disk.ts"
import type { Driver, DriverSession, Engine, EngineMisconfigured, Host } from "./engine.ts"
import { engineError } from "./failure.ts"
import { type HostOptions, makeHost } from "./host.ts"
import { boundsOf } from "./policy/bounds.ts"
import { checkInstructions } from "./policy/instructions.ts"
import { removeStalePlaceholders } from "./policy/placeholders.ts"
import { Reply, type Runner, type RunRequest, type Settings } from "./runner.ts"
import { checkSupported, tiedToFolder, timeoutOr, withContract } from "./session.ts"

/** MCP servers can make a start very slow. */
const START_TIMEOUT = "5 minutes"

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
      withContract(engine, host, { ...inner, run, setLevel }, options.settings, scope),
      yield* watchFolder(options.cwd),
    )
  })
  const run: Runner["run"] = (request) => runOnce(open, { ...request, model: request.model ?? driver.defaults?.model })
  return { ...driver, id: engine.id, capabilities: engine.capabilities, open, run }
})
