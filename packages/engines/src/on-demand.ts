// An engine's description is always loaded. Its code and Schemas are large, so they wait for its first use.
import { type Driver, engineError, type Facilities } from "@untether/core"
import { Effect, ExecutionStrategy, Scope, Struct } from "effect"

type Asked = Exclude<keyof Facilities, "defaults" | "startupFiles">

const unloadable = (error: unknown) =>
  engineError(`Part of untether could not be loaded (${error}). If it was upgraded while running, send /restart.`)

/** A driver that is loaded and made when it is first called. `has` names all the facilities that it turns out to have. */
export const driverOnDemand = Effect.fnUntraced(function* <Made extends Driver>(
  load: () => Promise<Effect.Effect<Made, never, Scope.Scope>>,
  has: Record<NoInfer<keyof Made & Asked>, true>,
) {
  // Forked now, so that what the driver holds is released after the sessions that use it.
  const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
  const context = yield* Effect.context<never>()
  const make = Effect.flatten(Effect.tryPromise({ try: load, catch: unloadable }))
  const once = yield* Effect.cached(Effect.provide(Scope.extend(make, scope), context))
  const using = <A, E, R>(
    use: (driver: { [Name in keyof Driver]-?: NonNullable<Driver[Name]> }) => Effect.Effect<A, E, R>,
  ) => Effect.flatMap(Effect.uninterruptible(once), (driver) => use(driver as Parameters<typeof use>[0]))
  const all: Required<Pick<Driver, Asked | "open">> = {
    open: (options) => using(({ open }) => open(options)),
    sessions: (cwd, limit) => using(({ sessions }) => sessions(cwd, limit)),
    copySession: (cwd, before) => using(({ copySession }) => copySession(cwd, before)),
    models: (cwd) => using(({ models }) => models(cwd)),
    quota: using(({ quota }) => quota),
    inspect: using(({ inspect }) => inspect),
    checkSandbox: using(({ checkSandbox }) => checkSandbox),
    login: using(({ login }) => login),
  }
  return Struct.pick(all, "open", ...(Object.keys(has) as Array<Asked>)) satisfies Driver as Driver
})

/** For a single call into code that is loaded on demand. */
export const withLoaded = <Code, A, E, R>(load: () => Promise<Code>, use: (code: Code) => Effect.Effect<A, E, R>) =>
  Effect.flatMap(Effect.promise(load), use)
