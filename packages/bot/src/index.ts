export { type EmbedOptions, layerBridge } from "./embed.ts"
export { startBot } from "./start.ts"
