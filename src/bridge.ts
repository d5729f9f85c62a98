/** `untether/bridge`: the bot as a Layer, and what commands, features and transports are written with. */
export {
  type Answer,
  type Call,
  type Command,
  requireAdmin,
  type TapAnswer,
  type TapCall,
} from "@untether/bridge/commands/command"
export type { Config } from "@untether/bridge/config/config"
export { Configuration } from "@untether/bridge/config/configuration"
export { Delivery } from "@untether/bridge/delivery/delivery"
export { type EmbedOptions, layerBridge } from "@untether/bridge/embed"
export { Engines } from "@untether/bridge/engines/engines"
export type { Hooks } from "@untether/bridge/extension"
export type { Feature } from "@untether/bridge/feature"
export { newId } from "@untether/bridge/ids"
export { startPrompt } from "@untether/bridge/intake/prompts"
export type { Plugin, PluginCommand, PluginTransport } from "@untether/bridge/plugin"
export { Problem, problem } from "@untether/bridge/problem"
export { Router } from "@untether/bridge/routing/router"
export type { Job } from "@untether/bridge/runs/job"
export { Runs } from "@untether/bridge/runs/runs"
export { collection } from "@untether/bridge/store/collection"
export { renderMarkdown } from "@untether/bridge/text/markdown"
export * as Text from "@untether/bridge/text/rich"
export type { Address, Batch, Incoming, Message } from "@untether/bridge/transport/incoming"
export {
  type Button,
  type Content,
  Refused,
  Transport,
  TransportDown,
  Unreachable,
} from "@untether/bridge/transport/transport"
