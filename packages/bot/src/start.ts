import { type BridgeOptions, startBridge } from "@untether/bridge"
import { COMMANDS, FEATURES } from "@untether/features"

/** The bridge with its built-in commands and features. */
export const startBot = (options: BridgeOptions = {}) =>
  startBridge({ commands: COMMANDS, features: FEATURES }, options)
