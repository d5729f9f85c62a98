import * as Command from "@effect/cli/Command"
import { problem } from "@untether/bridge"
import { stateFolder } from "@untether/config"
import { Effect } from "effect"
import { configPath, leaf, option } from "../command.ts"
import { isSetUp, survey, writtenTransport } from "../installation.ts"
import { print } from "../shell.ts"
import { askToRestart, workerFolderOf } from "../worker/control.ts"

const options = {
  transport: option("transport", "id", "The one that the bridge was started with, if not the config's"),
  configPath,
}

const run = Effect.fnUntraced(function* ({
  transport: given,
  configPath,
}: Command.Command.ParseConfig<typeof options>) {
  const found = yield* survey(configPath)
  const transport = given?.toLowerCase() ?? (isSetUp(found) ? writtenTransport(found) : "local")
  if (yield* askToRestart(workerFolderOf({ path: found.path, folder: stateFolder(found.folder, transport) })))
    return yield* print("The bridge is restarting.")
  return yield* problem(
    `No bridge is ready on ${transport} with ${found.path}. Start one with \`untether\`, or send /restart to one that is running.`,
  )
})

export const command = leaf(Command.make("restart", options, run), "Restart the running bridge, as after an upgrade")
