import * as Command from "@effect/cli/Command"
import type { Plugin } from "@untether/bridge"
import { counted } from "@untether/chat"
import { readTable } from "@untether/config"
import { ENGINES } from "@untether/engines"
import { Effect } from "effect"
import { configPath, flag, leaf } from "../command.ts"
import { hasFile, survey } from "../installation.ts"
import { loadPlugins } from "../plugins/load.ts"
import { locatePlugin } from "../plugins/locate.ts"
import { print, Shell } from "../shell.ts"

const contents = ({ engines = [], commands = [], features = [], transports = [] }: Plugin) =>
  [
    ...engines.map(({ id }) => `engine ${id}`),
    ...transports.map(({ id }) => `transport ${id}`),
    ...commands.map(({ name }) => `command /${name}`),
    ...(features.length > 0 ? [counted(features.length, "feature")] : []),
  ].join(", ")

const options = { load: flag("load", "Load each, and show what it holds or why it fails"), configPath }

const run = Effect.fnUntraced(function* ({ load, configPath }: Command.Command.ParseConfig<typeof options>) {
  const shell = yield* Shell
  const found = yield* survey(configPath)
  if (hasFile(found)) yield* readTable(found.path)
  yield* print(`built-in engines: ${ENGINES.map(({ id }) => id).join(", ")}\nbuilt-in transports: telegram, local`)
  if (found.enabled.length === 0) return yield* print("No plugins are enabled. List them in `plugins.enabled`.")
  if (load)
    for (const { name, plugin, problems } of yield* loadPlugins(found))
      yield* print(`- ${name}: ${problems.length > 0 ? `error (${problems.join(" ")})` : `ok (${contents(plugin)})`}`)
  else
    for (const name of found.enabled) {
      const url = yield* Effect.orElseSucceed(
        Effect.try(() => locatePlugin(name, found.folder, shell)),
        () => undefined,
      )
      yield* print(`- ${name}: enabled (${url ?? "not found"})`)
    }
})

export const command = leaf(Command.make("plugins", options, run), "List the plugins that the config enables")
