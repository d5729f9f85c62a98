import { type Engine, isInstalled } from "@untether/core"
import { loadAcp } from "./acp/index.ts"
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

/** Loads now all that those of the engines that are on this PATH would load on first use. */
export const preloadEngines = (engines: ReadonlyArray<Engine>, path: string | undefined): Promise<unknown> =>
  Promise.all([
    ...engines.filter((engine) => isInstalled(engine, path)).map(({ preload }) => preload?.()),
    ...[loadAcp(), import("diff"), process.platform === "darwin" && loadSeatbelt()],
  ])
