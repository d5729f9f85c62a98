export { COMMANDS } from "./commands/index.ts"
export { FEATURES } from "./features.ts"
