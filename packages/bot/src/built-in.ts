import { type BridgeOptions, startBridge } from "@untether/bridge"
import { COMMANDS, FEATURES } from "@untether/features"

/** The bridge with its built-in commands and features. It is apart from `startBot` so as not to load the worker. */
export const startBotOn = (machine: Parameters<typeof startBridge>[0]["machine"], options: BridgeOptions) =>
  startBridge({ machine, commands: COMMANDS, features: FEATURES }, options)
