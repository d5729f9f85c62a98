import { type Config, Configuration, describe, engineFaults, privatePaths } from "@untether/config"
import { type Engine, type Facilities, isInstalled, makeRunner, notInstalled, type Runner } from "@untether/core"
import { Effect, Either, Schema, Scope } from "effect"
import { type Problem, problem } from "../problem.ts"
import { Setup } from "../setup.ts"
import { ProcessOwner } from "./process-owner.ts"

export interface KnownEngine {
  readonly engine: Engine
  /** Or why its table is not valid. */
  readonly runner: Either.Either<Runner, Problem>
  readonly defaults: NonNullable<Facilities["defaults"]>
}

const isAcpTable = Schema.is(Schema.Struct({ acp: Schema.NonEmptyArray(Schema.String) }))

/** The built-in and plugin engines, then one for each `acp` table. */
export const enginesOf = (setup: Pick<Setup["Type"], "engines" | "acp">, config: Config): ReadonlyArray<Engine> => [
  ...setup.engines,
  ...Object.entries(config.engines).flatMap(([id, table]) =>
    setup.acp && isAcpTable(table) && !setup.engines.some((engine) => engine.id === id)
      ? [setup.acp(id, table.acp)]
      : [],
  ),
]

/** All that a runner is made from, so that a runner is replaced only when something that it uses changes. */
export const runnerOptions = (config: Config, engine: Engine) => ({
  options: { stream_idle_timeout_ms: config.watchdog.claude_stream_idle_timeout_ms, ...config.engines[engine.id] },
  allow: { names: config.security.env_extra_allow, prefixes: config.security.env_extra_prefix_allow },
  reapOrphans: config.watchdog.reap_orphans,
})

/** The engines that this bridge knows, each configured by the config as it now stands. */
export class Engines extends Effect.Service<Engines>()("untether/Engines", {
  scoped: Effect.gen(function* () {
    const setup = yield* Setup
    const configuration = yield* Configuration
    const { mark: owner } = yield* ProcessOwner
    const scope = yield* Effect.scope
    const configuring = yield* Effect.makeSemaphore(1)
    const made = new Map<string, KnownEngine>()
    let latest: { readonly config: Config; readonly all: ReadonlyArray<KnownEngine> } | undefined

    const configure = Effect.fnUntraced(function* (config: Config, engine: Engine) {
      const options = runnerOptions(config, engine)
      const key = JSON.stringify([engine.id, options])
      const found = made.get(key)
      if (found) return found
      const guarded = privatePaths(configuration.path, setup.env, configuration.folder)
      const machine = { owner, env: setup.env, guarded }
      // The bridge's own keys too: a mistyped `permissions` must not fall through to a level that allows more.
      const [fault] = engineFaults({ [engine.id]: config.engines[engine.id] ?? {} }, [engine])
      const sound: Effect.Effect<void, Problem> = fault ? problem(describe(fault, configuration.path)) : Effect.void
      const runner = yield* Effect.zipRight(sound, makeRunner(engine, { ...options, ...machine })).pipe(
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
            Effect.tap((known) => {
              latest = { config, all: known }
            }),
            configuring.withPermits(1),
          ),
    )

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
      obstacle,
      runner: (id: string) => Effect.flatMap(get(id), ({ runner }) => runner),
      /** Those that are installed and soundly configured. */
      ready: Effect.map(all, (known) => known.filter((each) => obstacle(each) === undefined)),
    }
  }),
}) {}
