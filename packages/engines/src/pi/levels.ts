import { type Approval, type Bounds, type Level, passesUnasked, type Settings } from "@untether/core"
import { Effect } from "effect"

/** Pi has no sandbox and no reviewer, so the ladder decides all. This is what becomes of a change that it holds back. */
const HELD_BACK: Readonly<Record<Level, "ask" | "refuse">> = {
  plan: "refuse",
  ask: "ask",
  edits: "ask",
  auto: "ask",
  full: "ask",
}

export const PLANNING =
  "You are planning: read and search, but change nothing and run no command. Answer with your plan."

export const verdict = (approval: Approval, bounds: Bounds) =>
  Effect.map(passesUnasked(approval, bounds), (passes) =>
    passes ? "allow" : approval.access === "read" ? "ask" : HELD_BACK[bounds.level],
  )

export const briefing = ({ instructions, level }: Settings): string =>
  [instructions, level === "plan" && PLANNING].filter(Boolean).join("\n\n")
