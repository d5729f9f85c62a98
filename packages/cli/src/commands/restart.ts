import * as Command from "@effect/cli/Command"
import { problem } from "@untether/bridge"
import { Effect, Option } from "effect"
import { configPath, leaf } from "../command.ts"
import { survey } from "../installation.ts"
import { print } from "../shell.ts"
import { askBridge, bridgeOf, transportOption } from "../worker/control.ts"

const options = { transport: transportOption, configPath }

const run = Effect.fnUntraced(function* ({
  transport: given,
  configPath,
}: Command.Command.ParseConfig<typeof options>) {
  const bridge = bridgeOf(yield* survey(configPath), given)
  if (Option.isSome(yield* askBridge(bridge, ({ Restart }) => Restart())))
    return yield* print("The bridge is restarting.")
  return yield* problem(
    `No bridge is ready on ${bridge.transport} with ${bridge.path}. Start one with \`untether\`, or send /restart to one that is running.`,
  )
})

export const command = leaf(Command.make("restart", options, run), "Restart the running bridge, as after an upgrade")
