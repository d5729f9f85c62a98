import { Schema } from "effect"

/** How much runs unasked, from least to most. */
export const Level = Schema.Literal("plan", "ask", "edits", "sandbox", "auto", "full")
export type Level = typeof Level.Type

/** For an engine that cannot run its commands in a sandbox. */
export const LEVELS_WITHOUT_SANDBOX: ReadonlyArray<Level> = Level.literals.filter((level) => level !== "sandbox")

/** Whether edits inside the project run unasked at this level, while other things still ask. */
export const passesEdits = (level: Level): boolean => level === "edits" || level === "sandbox" || level === "auto"

/** What a user may choose: a level, or `plan-auto`, which plans, approves its own plan and goes on at `full`. */
export const Permissions = Schema.Literal("plan", "plan-auto", "ask", "edits", "sandbox", "auto", "full")
export type Permissions = typeof Permissions.Type

/** `plan-auto` reaches `full` with nobody asked, so only `full` ranks above it. */
const RANK: Record<Permissions, number> = { plan: 0, ask: 1, edits: 2, sandbox: 3, auto: 4, "plan-auto": 5, full: 6 }

/** Whether less can happen unasked under `one` than under `other`. */
export const allowsLess = (one: Permissions, other: Permissions): boolean => RANK[one] < RANK[other]
