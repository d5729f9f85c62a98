import { Schema } from "effect"

/** How much runs unasked, from least to most. */
export const Level = Schema.Literal("plan", "ask", "edits", "auto", "full")
export type Level = typeof Level.Type

/** What a user may choose: a level, or `plan-auto`, which plans, approves its own plan and goes on at `full`. */
export const Permissions = Schema.Literal("plan", "plan-auto", "ask", "edits", "auto", "full")
export type Permissions = typeof Permissions.Type

/** `plan-auto` reaches `full` with nobody asked, so only `full` ranks above it. */
const RANK: Record<Permissions, number> = { plan: 0, ask: 1, edits: 2, auto: 3, "plan-auto": 4, full: 5 }

/** Whether less can happen unasked under `one` than under `other`. */
export const allowsLess = (one: Permissions, other: Permissions): boolean => RANK[one] < RANK[other]
