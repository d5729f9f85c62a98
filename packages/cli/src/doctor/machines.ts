import { askingMachine, checkoutOf, problem, remoteConfig } from "@untether/bridge"
import type { Config } from "@untether/config"
import { describeCause, type Engine } from "@untether/core"
import type { Links, MachineAddress, RemoteMachine } from "@untether/machine"
import { Effect, Logger, LogLevel, Stream } from "effect"
import { runnerFor } from "../runner.ts"
import { engineFindings } from "./engines.ts"
import { error, ok } from "./finding.ts"
import { sandboxFindings } from "./sandbox.ts"
import type { Site } from "./site.ts"

export interface Examination {
  readonly links: Links["Type"]
  readonly config: Config
  readonly configPath: string
  readonly engines: ReadonlyArray<Engine>
}

/** Fails, with the cause and its fix, once the link does. Its calls would wait for it to come back. */
const untilAway = ({ state }: RemoteMachine) =>
  Effect.zipRight(
    Stream.runForEach(state.changes, (now) => (now._tag === "Away" ? problem(now.why) : Effect.void)),
    Effect.never,
  )

const examine = Effect.fnUntraced(function* (
  name: string,
  machine: RemoteMachine,
  { config, configPath, engines }: Examination,
) {
  const { home, hostname } = yield* Effect.flatten(
    Stream.runHead(Stream.filter(machine.state.changes, (now) => now._tag === "Up")),
  )
  yield* machine.Configure(remoteConfig(config, engines, home))
  const installed = yield* machine.InstalledEngines()
  const projects = Object.values(config.projects).filter((project) => project.machine === name)
  const site: Site = {
    suffix: ` on ${name}`,
    has: ({ id }) => installed.includes(id),
    needs: ({ id }) => projects.some(({ default_engine = config.default_engine }) => default_engine === id),
    runner: (engine) => Effect.map(runnerFor(engine, config, configPath), (own) => askingMachine(own, machine)),
  }
  const folders = Effect.forEach(projects, (project) => {
    const { path } = checkoutOf(project, home)
    const check = `project ${project.alias}${site.suffix}`
    return Effect.map(machine.IsDirectory({ path }), (exists) =>
      exists ? ok(check, path) : error(check, `There is no folder ${path} there. Make it, or correct \`path\`.`),
    )
  })
  const relevant = engines.filter((engine) => site.has(engine) || site.needs(engine))
  const findings = yield* Effect.all(
    [engineFindings(relevant, site), sandboxFindings(relevant, site, config), folders],
    { concurrency: "unbounded" },
  )
  return { installed, findings: [ok(`machine ${name}`, `${hostname}, in ${home}`), ...findings.flat()] }
})

/** Connects with a worker of its own, and tells what is there. It fails if the machine cannot be used at all. */
export const visitMachine = Effect.fnUntraced(function* (name: string, address: MachineAddress, how: Examination) {
  // The link would log what the findings say.
  const machine = yield* Logger.withMinimumLogLevel(how.links.open(name, address), LogLevel.Error)
  return yield* Effect.raceFirst(examine(name, machine, how), untilAway(machine))
}, Effect.scoped)

export const machineFindings = (how: Examination) =>
  Effect.forEach(
    Object.entries(how.config.machines),
    ([name, address]) =>
      Effect.matchCause(visitMachine(name, address, how), {
        onSuccess: ({ findings }) => findings,
        onFailure: (cause) => [error(`machine ${name}`, describeCause(cause))],
      }),
    { concurrency: 8 },
  ).pipe(Effect.map((each) => each.flat()))
