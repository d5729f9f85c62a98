import {
  type Engine,
  type EngineCommand,
  isInstalled,
  makeRunner,
  type Runner,
  type Session,
  type Variables,
} from "@untether/core"
import { type EngineConfig, type MachineConfig, MachineError } from "@untether/machine"
import { Effect, Scope } from "effect"
import type { Jobs } from "./jobs/jobs.ts"
import { engineMark } from "./processes/marks.ts"

export interface Installed {
  readonly engines: ReadonlyArray<Engine>
  /** Makes the engine for an `acp = [...]` table. */
  readonly acp?: ((id: string, command: ReadonlyArray<string>) => Engine) | undefined
  /** The variables that engines' environments are chosen from. */
  readonly env: Variables
}

/** A runner for each engine. It is replaced only when something that it is made from changes. */
export const makeRunners = Effect.fnUntraced(function* (
  { engines, acp, env }: Installed,
  config: Effect.Effect<MachineConfig>,
  mark: string,
  jobs: Jobs,
) {
  const scope = yield* Effect.scope
  const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const made = new Map<string, Runner>()
  const commands = new Map<string, Session["commands"]>()

  const engineOf = ({ id, acp: command }: EngineConfig) =>
    engines.find((each) => each.id === id) ?? (command && acp?.(id, command))

  const get = Effect.fnUntraced(function* (id: string) {
    const { engines: tables, privatePaths: guarded } = yield* config
    const table = tables.find((each) => each.id === id)
    const key = JSON.stringify([table, guarded])
    const known = made.get(key)
    if (known) return known
    const engine = table && engineOf(table)
    if (!table || !engine)
      return yield* new MachineError({ message: `The worker has no engine \`${id}\`. Send /restart, then try again.` })
    const ownership = { owner: engineMark(mark, id), supervisor: jobs.supervisor(table.reapOrphans) }
    const runner = yield* makeRunner(engine, { ...table, env, guarded, snapshotsTurns: true, ...ownership }).pipe(
      Scope.extend(scope),
      Effect.mapError(({ message }) => new MachineError({ message })),
      Effect.catchAllDefect((defect) => new MachineError({ message: `${id} could not be set up: ${defect}` })),
    )
    made.set(key, runner)
    return runner
  }, oneAtATime)

  return {
    get,
    installed: Effect.map(config, ({ engines: tables }) =>
      tables.flatMap((table) => {
        const engine = engineOf(table)
        return engine && isInstalled(engine, env.PATH) ? table.id : []
      }),
    ),
    noteSession: (engine: string, session: Session) => void commands.set(engine, session.commands),
    commandsOf: (engine: string): Effect.Effect<ReadonlyArray<EngineCommand>> =>
      Effect.suspend(() => commands.get(engine) ?? Effect.succeed([])),
  }
})
export type Runners = Effect.Effect.Success<ReturnType<typeof makeRunners>>
