import { lacksLevel, notInstalled, type Runner } from "@untether/core"
import { Effect, Either } from "effect"
import { type Problem, problem } from "../problem.ts"
import type { MachineRef } from "../store/keys.ts"
import { Engines, type KnownEngine } from "./engines.ts"
import { askingMachine } from "./facilities.ts"
import { Machines } from "./machines.ts"

/** What an engine can tell or do on a machine outside a turn. It has no way to run, which would be on this machine. */
export type RunnerThere = Omit<Runner, "open" | "run" | "startupFiles">

/** The engines as one machine has them. */
export const enginesOn = Effect.fnUntraced(function* (where: MachineRef) {
  const engines = yield* Engines
  const machines = yield* Machines
  const { machine, calls, patient } = machines.on(where)

  /** An engine counts as installed on a machine that has yet to say. */
  const obstacleOf = (known: KnownEngine, installed: ReadonlyArray<string> | undefined): Problem | undefined => {
    if (machine === undefined || Either.isLeft(known.runner)) return engines.obstacle(known)
    if (installed?.includes(known.engine.id) ?? true) return undefined
    return problem(`On \`${machine}\`: ${notInstalled(known.engine).message}`)
  }
  const installed = (afresh: boolean) =>
    machine === undefined
      ? Effect.succeed(undefined)
      : Effect.mapError(machines.installedOn(machine, afresh), ({ message }) => problem(message))

  /** Why it cannot run there, if it cannot. The machine is asked again first, as it may have been installed since. */
  const obstacle = Effect.fnUntraced(function* (known: KnownEngine) {
    const found = obstacleOf(known, yield* installed(false))
    return found && machine !== undefined ? obstacleOf(known, yield* installed(true)) : found
  })

  const runner = (id: string, through = calls): Effect.Effect<RunnerThere, Problem> =>
    Effect.map(engines.runner(id), (own) => askingMachine(own, through))

  const readyIf = (unsaid: ReadonlyArray<string> | undefined) =>
    Effect.zipWith(
      engines.all,
      Effect.orElseSucceed(installed(false), () => []),
      (all, there) => all.filter((known) => obstacleOf(known, there ?? unsaid) === undefined),
    )

  return {
    obstacle,
    runner: (id: string) => runner(id),
    /** Its calls wait for a machine that is away. */
    patientRunner: (id: string) => runner(id, patient.calls),
    /** Those that are soundly configured, and installed for all that is known. */
    ready: readyIf(undefined),
    /** The same, but none for a machine that has yet to say. */
    confirmed: readyIf([]),
    /** Why the `sandbox` level does not work for this engine there, and what to do, or nothing if it does. */
    sandboxProblem: (id: string): Effect.Effect<string | undefined> =>
      Effect.gen(function* () {
        const { engine } = yield* engines.get(id)
        const { capabilities, checkSandbox } = yield* runner(id)
        if (!checkSandbox || !capabilities.levels.includes("sandbox"))
          return yield* problem(lacksLevel(engine.title, "sandbox", capabilities.levels))
        yield* checkSandbox
      }).pipe(Effect.match({ onFailure: ({ message }) => message, onSuccess: () => undefined })),
  }
})

/** The engines that are ready on any machine, as far as each has said. */
export const readyAnywhere = Effect.gen(function* () {
  const each = yield* Effect.forEach(yield* (yield* Machines).all, (machine) =>
    Effect.flatMap(enginesOn(machine), ({ confirmed }) => confirmed),
  )
  const ready = new Set(each.flat().map(({ engine }) => engine.id))
  return (yield* (yield* Engines).all).filter(({ engine }) => ready.has(engine.id))
})

/** What each engine is and can do, which is the same on every machine. */
export const knownEngines = Effect.flatMap(Engines, ({ all }) => all)

export const knownEngine = (id: string) => Effect.flatMap(Engines, ({ get }) => get(id))
