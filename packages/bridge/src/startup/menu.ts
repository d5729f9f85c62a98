import { gist, Transport } from "@untether/chat"
import { type Config, Configuration } from "@untether/config"
import { Effect, Stream } from "effect"
import { throughOutages } from "../delivery/sender.ts"
import type { Command } from "../intake/command.ts"
import { keepingTheirNames } from "../intake/names.ts"
import { EngineCommands, menuName } from "../machines/engine-commands.ts"
import { readyAnywhere } from "../machines/machine-engines.ts"
import { Machines } from "../machines/machines.ts"

const MOST_ENTRIES = 100

export const listedCommands = (commands: ReadonlyArray<Command>, config: Config) =>
  commands.flatMap(({ name, description, listed }) =>
    description && (listed?.(config) ?? true) ? [{ name, description }] : [],
  )

const currentMenu = Effect.fnUntraced(function* (all: ReadonlyArray<Command>) {
  const commands = yield* keepingTheirNames(all)
  const config = yield* (yield* Configuration).current
  const ready = (yield* readyAnywhere).map(({ engine }) => engine)
  const engineCommands = yield* EngineCommands
  const everywhere = (yield* (yield* Machines).all).flatMap(({ machine }) => ready.map(({ id }) => ({ machine, id })))
  const theirOwn = yield* Effect.forEach(everywhere, ({ machine, id }) =>
    Effect.map(engineCommands.of({ machine, engine: id }), (listed) =>
      listed
        // A name that the bridge takes, even unlisted, would never reach the engine.
        .filter(({ name }) => !commands.some((command) => command.onText && command.name === menuName(name)))
        .map(({ name, description }) => ({
          name: menuName(name),
          description: gist(`${id}: ${description || name}`, 80),
        })),
    ),
  )
  const entries = [
    ...listedCommands(commands, config),
    ...ready.map(({ id, title, label }) => ({ name: id, description: `Use ${title}${label ? ` (${label})` : ""}` })),
    ...Object.entries(config.projects).map(([name, { alias }]) => ({ name, description: `Work in ${alias}` })),
    ...theirOwn.flat(),
  ].filter(({ name }) => /^[a-z0-9_]{1,32}$/.test(name))
  const named = new Set<string>()
  return entries.filter(({ name }) => !named.has(name) && named.add(name)).slice(0, MOST_ENTRIES)
})

/** Publishes the command menu, and again whenever the config, a machine or an engine's own commands change. */
export const keepMenu = Effect.fnUntraced(function* (commands: ReadonlyArray<Command>) {
  const transport = yield* Transport
  const reasons = [
    Stream.as((yield* Configuration).changes, undefined),
    (yield* EngineCommands).changes,
    (yield* Machines).changes,
  ]
  yield* Stream.mergeAll(reasons, { concurrency: "unbounded" }).pipe(
    Stream.mapEffect(() => currentMenu(commands)),
    Stream.changesWith((a, b) => JSON.stringify(a) === JSON.stringify(b)),
    Stream.runForEach((menu) =>
      Effect.catchAll(throughOutages(transport.setMenu(menu)), ({ message }) =>
        Effect.logWarning(`The menu was refused: ${message}`),
      ),
    ),
  )
})
