import { delimiter, dirname } from "node:path"
import * as Command from "@effect/cli/Command"
import { FileSystem } from "@effect/platform/FileSystem"
import { problem } from "@untether/bridge"
import { loadConfig } from "@untether/config"
import { Effect } from "effect"
import { configPath, type Group, leaf } from "../command.ts"
import { quit } from "../exit.ts"
import { installation } from "../installation.ts"
import { launchd } from "../service/launchd.ts"
import { systemd } from "../service/systemd.ts"
import { chooseVariables, removeVariables, saveVariables, variablesFile } from "../service/variables.ts"
import { print, Shell } from "../shell.ts"
import { stablePath } from "../stable-path.ts"

const manager = Effect.map(Shell, ({ platform, env }) => (platform === "darwin" ? launchd : systemd)(env))

const install = Effect.fnUntraced(function* (given: { readonly configPath: string | undefined }) {
  const fs = yield* FileSystem
  const { node, script, cwd, env } = yield* Shell
  const { file, render, start, review, advice } = yield* manager
  const found = yield* installation(given.configPath)
  const { path, engines } = found
  const { config } = yield* loadConfig(path, { engines, env })
  const variables = yield* chooseVariables(found, config)
  const PATH = (env.PATH ?? "").split(delimiter).map(stablePath).join(delimiter)
  const service = {
    command: [node, stablePath(script)],
    directory: cwd,
    env: { PATH, UNTETHER_CONFIG_PATH: path },
    envFile: variablesFile(env),
  }
  if (/\p{Cc}|\\$/u.test(cwd))
    return yield* problem("A service cannot start in this directory. Install it from another.")

  const text = render(service)
  const old = yield* Effect.orElseSucceed(fs.readFileString(file), () => text)
  if (old !== text)
    yield* Effect.zipRight(fs.copyFile(file, `${file}.bak`), print(`The old file is kept as ${file}.bak.`))
  yield* fs.makeDirectory(dirname(file), { recursive: true })
  yield* fs.writeFileString(file, text)
  yield* saveVariables(variables)
  yield* start
  yield* print(`Installed ${file}. It is starting in ${cwd}: check with \`untether service status\`.\n${advice}`)
  const projects = Object.values(config.projects).flatMap((project) => (project.machine ? [] : project.path))
  yield* review([cwd, script, path, ...projects])
})

const uninstall = Effect.fnUntraced(function* () {
  const fs = yield* FileSystem
  const { file, stop } = yield* manager
  if (!(yield* fs.exists(file))) return yield* print("The service is not installed.")
  yield* print("Stopping it once its runs have finished…")
  yield* stop
  yield* fs.remove(file)
  yield* removeVariables
  yield* print(`Removed ${file}, and the variables that were recorded for it.`)
})

const status = Effect.fnUntraced(function* () {
  const { file, running, advice } = yield* manager
  const installed = yield* (yield* FileSystem).exists(file)
  if (installed && (yield* running)) return yield* print(`running (${file})`)
  yield* print(installed ? `not running (${file})\n${advice}` : "not installed. Run `untether service install`.")
  return yield* quit(1)
})

export const command: Group = {
  name: "service",
  about: "Keep the bridge running, with systemd or launchd",
  leaves: [
    leaf(
      Command.make("install", { configPath }, install),
      "Start it now and at each login, with this shell's directory, PATH and logins",
    ),
    leaf(Command.make("uninstall", {}, uninstall), "Stop it and remove it"),
    leaf(Command.make("status", {}, status), "Say whether it is running"),
  ],
}
