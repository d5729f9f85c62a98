import type { Engine } from "@untether/core"
import { amp } from "./amp/index.ts"
import { claude } from "./claude/index.ts"
import { codex } from "./codex/index.ts"
import { gemini } from "./gemini/index.ts"
import { opencode } from "./opencode/index.ts"
import { pi } from "./pi/index.ts"
import { loadSeatbelt } from "./sandbox/seatbelt.ts"

export { acpEngine } from "./acp/index.ts"
export { demo, makeDemoRepository } from "./demo/index.ts"
export { amp, claude, codex, gemini, opencode, pi }

/** The built-in engines, in order of preference. */
export const ENGINES: ReadonlyArray<Engine> = [claude, codex, opencode, pi, gemini, amp]

/** Loads now the packages that the engines would load on first use. */
export const preloadEngines = (): Promise<unknown> =>
  Promise.all([import("toml"), import("diff"), import("ws"), process.platform === "darwin" && loadSeatbelt()])
