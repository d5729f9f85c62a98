export { COMMANDS } from "./commands/index.ts"
export { wholeOverview } from "./commands/status.ts"
export { FEATURES } from "./features.ts"
export { describeEntry } from "./schedule/waiting.ts"
