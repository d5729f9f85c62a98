import type { Settings } from "@untether/core"
import { UNSANDBOXED_BRIEFING } from "../sandbox/briefing.ts"

export const PLANNING =
  "You are planning: read and search, but change nothing and run no command. Answer with your plan."

export const briefing = ({ instructions, level }: Settings): string =>
  [instructions, level === "plan" && PLANNING, level === "sandbox" && UNSANDBOXED_BRIEFING].filter(Boolean).join("\n\n")
