import { type Config, Configuration, describe, engineFaults, privatePaths } from "@untether/config"
import { type Engine, type Facilities, isInstalled, makeRunner, notInstalled, type Runner } from "@untether/core"
import { Machine } from "@untether/machine"
import { Effect, Either, Option, Scope, Stream } from "effect"
import { type Problem, problem } from "../problem.ts"
import { Setup } from "../setup.ts"
import { askingMachine } from "./facilities.ts"
import { enginesOf, machineConfig, runnerOptions } from "./machine-config.ts"
import { ProcessOwner } from "./process-owner.ts"

export interface KnownEngine {
  readonly engine: Engine
  /** Or why its table is not valid. */
  readonly runner: Either.Either<Runner, Problem>
  readonly defaults: NonNullable<Facilities["defaults"]>
}

/**
 * The engines that this bridge knows, each configured by the config as it now stands, as its own worker is too. Their
 * runners and their readiness are those of the bridge's own machine: `enginesOn` gives any machine's.
 */
export class Engines extends Effect.Service<Engines>()("untether/Engines", {
  scoped: Effect.gen(function* () {
    const setup = yield* Setup
    const configuration = yield* Configuration
    const { mark: owner } = yield* ProcessOwner
    // Absent in a trial start, which runs nothing.
    const machine = Option.getOrUndefined(yield* Effect.serviceOption(Machine))
    const guarded = privatePaths(configuration.path, setup.env, configuration.folder)
    const scope = yield* Effect.scope
    const configuring = yield* Effect.makeSemaphore(1)
    const made = new Map<string, KnownEngine>()
    let latest: { readonly config: Config; readonly all: ReadonlyArray<KnownEngine> } | undefined

    const configure = Effect.fnUntraced(function* (config: Config, engine: Engine) {
      const options = runnerOptions(config, engine)
      const key = JSON.stringify([engine.id, options])
      const found = made.get(key)
      if (found) return found
      // The bridge's own keys too: a mistyped `permissions` must not fall through to a level that allows more.
      const [fault] = engineFaults({ [engine.id]: config.engines[engine.id] ?? {} }, [engine])
      const sound: Effect.Effect<void, Problem> = fault ? problem(describe(fault, configuration.path)) : Effect.void
      const runner = yield* Effect.zipRight(
        sound,
        makeRunner(engine, { ...options, owner, env: setup.env, guarded }),
      ).pipe(
        Effect.map((made) => (machine ? askingMachine(made, machine) : made)),
        Scope.extend(scope),
        Effect.catchAllDefect((defect) => problem(`${engine.id} could not be set up: ${defect}`)),
        Effect.mapError((error) => problem(error.message)),
        Effect.either,
      )
      const known: KnownEngine = { engine, runner, defaults: Either.getOrUndefined(runner)?.defaults ?? {} }
      made.set(key, known)
      return known
    })

    const all = Effect.flatMap(configuration.current, (config) =>
      latest?.config === config
        ? Effect.succeed(latest.all)
        : Effect.forEach(enginesOf(setup, config), (engine) => configure(config, engine)).pipe(
            Effect.tap(() =>
              machine?.Configure({
                ...machineConfig(config, enginesOf(setup, config), guarded),
                stateFolder: configuration.folder,
              }),
            ),
            Effect.tap((known) => {
              latest = { config, all: known }
            }),
            configuring.withPermits(1),
          ),
    )

    yield* Effect.forkScoped(Effect.interruptible(Stream.runForEach(configuration.changes, () => all)))

    const get = Effect.fnUntraced(function* (id: string) {
      const known = yield* all
      const names = known.map(({ engine }) => engine.id).join(", ")
      return (
        known.find(({ engine }) => engine.id === id) ??
        (yield* problem(`There is no engine \`${id}\`. Choose from: ${names}.`))
      )
    })

    /** Why it cannot run now, if it cannot. */
    const obstacle = ({ engine, runner }: KnownEngine): Problem | undefined => {
      if (Either.isLeft(runner)) return runner.left
      return isInstalled(engine, setup.env.PATH) ? undefined : problem(notInstalled(engine).message)
    }

    return {
      all,
      get,
      /** The config may have lost an engine since its run began, which must not cost the answer. */
      find: (id: string) => Effect.map(all, (known) => known.find(({ engine }) => engine.id === id)?.engine),
      obstacle,
      runner: (id: string) => Effect.flatMap(get(id), ({ runner }) => runner),
      /** Those that are installed and soundly configured. */
      ready: Effect.map(all, (known) => known.filter((each) => obstacle(each) === undefined)),
    }
  }),
}) {}
