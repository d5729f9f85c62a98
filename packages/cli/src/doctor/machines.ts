import { askingMachine, checkoutOf, problem, remoteConfig } from "@untether/bridge"
import type { Config, Project } from "@untether/config"
import { describeCause, type Engine } from "@untether/core"
import type { Links, MachineAddress, RemoteMachine } from "@untether/machine"
import { Effect, Fiber, Logger, LogLevel, Mailbox, Stream } from "effect"
import { runnerFor } from "../runner.ts"
import type { Shell } from "../shell.ts"
import { engineFindings } from "./engines.ts"
import { error, type Finding, ok, warning } from "./finding.ts"
import { sandboxFindings } from "./sandbox.ts"
import type { Site } from "./site.ts"

export interface Examination {
  readonly links: Links["Type"]
  readonly config: Config
  readonly configPath: string
  readonly engines: ReadonlyArray<Engine>
}

/** Fails, with the cause and its fix, once the link does. Its calls would wait for it to come back. */
const failWhenAway = ({ state }: RemoteMachine) =>
  Stream.flatMap(state.changes, (now) => (now._tag === "Away" ? Stream.fail(problem(now.why)) : Stream.empty))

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
  const folderFinding = (project: Project) => {
    const { path } = checkoutOf(project, home)
    const check = `project ${project.alias}${site.suffix}`
    return Effect.map(machine.IsDirectory({ path }), (exists) =>
      exists ? ok(check, path) : error(check, `There is no folder ${path} there. Make it, or correct \`path\`.`),
    )
  }
  const relevant = engines.filter((engine) => site.has(engine) || site.needs(engine))
  const none = warning(`engines${site.suffix}`, "None was found. Install an agent there, and sign in to it.")
  const checks: ReadonlyArray<Effect.Effect<ReadonlyArray<Finding>, unknown, Shell>> = [
    Effect.succeed([ok(`machine ${name}`, `${hostname}, in ${home}`), ...(installed.length === 0 ? [none] : [])]),
    ...relevant.map((engine) => engineFindings([engine], site)),
    sandboxFindings(relevant, site, config),
    Effect.forEach(projects, folderFinding),
  ]
  const running = yield* Effect.forEach(checks, (check) => Effect.forkScoped(check))
  return Stream.mapConcatEffect(Stream.fromIterable(running), Fiber.join)
})

/** Connects with a worker of its own, and tells what is there. It fails if the machine cannot be used at all. */
export const visitMachine = (name: string, address: MachineAddress, how: Examination) =>
  // The link would log what the findings say.
  Logger.withMinimumLogLevel(how.links.open(name, address), LogLevel.Error).pipe(
    Effect.map((machine) =>
      Stream.merge(Stream.unwrapScoped(examine(name, machine, how)), failWhenAway(machine), { haltStrategy: "left" }),
    ),
    Stream.unwrapScoped,
  )

/** Starts on every machine at once, and gives their findings in order, so that a slow one hides none before it. */
export const machineFindings = Effect.fnUntraced(function* (how: Examination) {
  const each = yield* Effect.forEach(Object.entries(how.config.machines), ([name, address]) =>
    visitMachine(name, address, how).pipe(
      Stream.catchAllCause((cause) => Stream.make(error(`machine ${name}`, describeCause(cause)))),
      (findings) => Mailbox.fromStream(findings),
    ),
  )
  return Stream.flatMap(Stream.fromIterable(each), (findings) => Mailbox.toStream(findings))
})
