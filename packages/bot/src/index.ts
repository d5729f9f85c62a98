export { startBotOn } from "./built-in.ts"
export { type EmbedOptions, layerBridge } from "./embed.ts"
export { startBot } from "./start.ts"
