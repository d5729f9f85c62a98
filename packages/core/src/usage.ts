import { Schema } from "effect"

export const QuotaWindow = Schema.Struct({
  /** `5h`, `7d`, or the engine's name for a narrower window. */
  name: Schema.String,
  usedPercent: Schema.Number,
  /** Epoch milliseconds. */
  resetsAt: Schema.optional(Schema.Number),
})
export type QuotaWindow = typeof QuotaWindow.Type

/** One turn's own share, never a session's running total. Whatever the engine does not report is absent. */
export const Usage = Schema.Struct({
  costUsd: Schema.optional(Schema.Number),
  inputTokens: Schema.optional(Schema.Number),
  outputTokens: Schema.optional(Schema.Number),
  modelCalls: Schema.optional(Schema.Number),
  context: Schema.optional(Schema.Struct({ used: Schema.Number, size: Schema.Number })),
  quota: Schema.optional(Schema.Array(QuotaWindow)),
  /** The plan's quota has run out, and use is billed on top of it until the quota resets (epoch milliseconds). */
  overage: Schema.optional(Schema.Struct({ until: Schema.optional(Schema.Number) })),
})
export type Usage = typeof Usage.Type

/** The usage of two calls or turns together. What is not a count is taken from the later one. */
export const addUsage = (earlier: Usage | undefined, later: Usage): Usage => {
  const total = { ...earlier, ...later }
  for (const key of ["costUsd", "inputTokens", "outputTokens", "modelCalls"] as const)
    if (earlier?.[key] !== undefined) total[key] = earlier[key] + (later[key] ?? 0)
  return total
}
