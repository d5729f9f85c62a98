export { type Bounds, boundsOf, type HostBounds, type Places, placesOf } from "./bounds.ts"
export { type Unproven, unprovenIn } from "./commands.ts"
export { concernOf } from "./concerns.ts"
export { type Confinement, confinementOf, exposedIn } from "./confinement.ts"
export { agentFolders, CONTROL_NAMES } from "./control-files.ts"
export { excludesFileOf } from "./git.ts"
export { checkInstructions } from "./instructions.ts"
export { explained, passesUnasked, toAsk } from "./ladder.ts"
export {
  hasPlaceholderMark,
  isPlaceholder,
  kindAt,
  PLACEHOLDER_FOLDER_MODE,
  removeStalePlaceholders,
} from "./placeholders.ts"
export { holdsPrivate } from "./private-paths.ts"
export { parseScript, type Script, type SimpleCommand } from "./script.ts"

/** Loads now the packages that the policy would load on first use. */
export const preloadPolicy = (): Promise<unknown> => Promise.all([import("unbash"), import("glob")])
