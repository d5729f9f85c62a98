/** `untether/bridge`: the bot as a Layer, and what commands, features and transports are written with. */
export { type EmbedOptions, layerBridge } from "@untether/bot"
export * from "@untether/bridge/api"
export {
  type Address,
  type Batch,
  type Button,
  type Content,
  type Incoming,
  type Message,
  Refused,
  renderMarkdown,
  Text,
  Transport,
  TransportDown,
  Unreachable,
} from "@untether/chat"
export { type Config, Configuration } from "@untether/config"
export { type LinkState, Links, type MachineAddress, type RemoteMachine } from "@untether/machine"
export { type LinksOptions, layerLinks } from "@untether/machine/links"
