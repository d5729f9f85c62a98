import type { EngineError, Pool, Runner } from "@untether/core"
import { type ENGINE_CALLS, MachineError, type Methods } from "@untether/machine"
import { Effect, Stream } from "effect"
import type { Runners } from "./runners.ts"
import { makeOnce } from "./workspace/once.ts"

const asMachineError = ({ message }: EngineError) => new MachineError({ message })

/** What engines can tell or do outside a turn. */
export const engineMethods = (
  runners: Runners,
  pool: Pool,
  snapshotAhead: (directory: string) => Effect.Effect<void>,
): Methods<(typeof ENGINE_CALLS)[number]> => {
  const ask = <A, R>(engine: string, facility: (runner: Runner) => Effect.Effect<A, EngineError, R> | undefined) =>
    Effect.flatMap(runners.get(engine), (runner) => {
      const asked = facility(runner)
      return asked ? Effect.mapError(asked, asMachineError) : new MachineError({ message: `${engine} cannot do that.` })
    })
  const once = makeOnce<string>()
  return {
    Warm: ({ engine, snapshots, ...options }) =>
      Effect.zipRight(
        Effect.ignore(Effect.flatMap(runners.get(engine), (runner) => pool.startAhead(runner, options))),
        snapshots ? snapshotAhead(options.cwd) : Effect.void,
      ),
    CloseIdle: ({ tenant, tenantPrefix, sessionId, evenIfNeeded = false }) =>
      pool.closeIdle(
        (name, id) =>
          (tenant === undefined || name === tenant) &&
          (tenantPrefix === undefined || name?.startsWith(tenantPrefix) === true) &&
          (sessionId === undefined || id === sessionId),
        { evenIfNeeded },
      ),
    IsLive: ({ engine, sessionId }) => pool.isLive(engine, sessionId),
    Commands: ({ engine }) => runners.commandsOf(engine),
    Sessions: ({ engine, cwd, limit }) => ask(engine, ({ sessions }) => sessions?.(cwd, limit)),
    CopySession: ({ callId, engine, cwd, before }) =>
      once(
        callId,
        Effect.map(
          ask(engine, ({ copySession }) => copySession?.(cwd, before)),
          Effect.succeed,
        ),
      ),
    Models: ({ engine, cwd }) => ask(engine, ({ models }) => models?.(cwd)),
    InstalledEngines: () => runners.installed,
    Quota: ({ engine }) => ask(engine, ({ quota }) => quota),
    Inspect: ({ engine }) => ask(engine, ({ inspect }) => inspect),
    CheckSandbox: ({ engine }) => ask(engine, ({ checkSandbox }) => checkSandbox),
    Login: ({ engine }) =>
      Stream.unwrapScoped(
        Effect.map(
          ask(engine, ({ login }) => login),
          ({ url, code, finished }) =>
            Stream.concat(Stream.make({ url, code }), Stream.execute(Effect.mapError(finished, asMachineError))),
        ),
      ),
  }
}
