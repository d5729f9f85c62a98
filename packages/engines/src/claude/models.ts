import { parseArgs } from "node:util"
import type { Host } from "@untether/core"
import { Effect, Predicate, Schema } from "effect"
import { maybe } from "../fields.ts"
import type { Control } from "./control.ts"
import type { Options } from "./options.ts"

const text = maybe(Schema.String)

export const Models = Schema.Struct({
  models: Schema.Array(
    Schema.Struct({
      value: Schema.String,
      resolvedModel: text,
      displayName: Schema.String,
      supportedEffortLevels: maybe(Schema.Array(Schema.String)),
    }),
  ),
})

/** Unknown for a model that the CLI does not list. */
export const hasReasoning = (models: typeof Models.Type.models, model: string | undefined): boolean | undefined => {
  const listed = models.find(
    ({ value, resolvedModel }) => model !== undefined && [value, resolvedModel].includes(model),
  )
  return listed && Boolean(listed.supportedEffortLevels?.length)
}

const MergedSettings = Schema.Struct({
  effective: Schema.Struct({ model: text, env: maybe(Schema.Struct({ ANTHROPIC_MODEL: text })) }),
  applied: maybe(Schema.Struct({ model: text })),
})

const modelFlag = ({ extra_args = [] }: Options) => {
  const { model } = parseArgs({ args: [...extra_args], options: { model: { type: "string" } }, strict: false }).values
  return Predicate.isString(model) ? model : undefined
}

/**
 * Goes to the model that a new session would have. The CLI cannot be told just that: a resume keeps the session's
 * last model, and `set_model` with none takes the account's default over the user's own.
 */
export const restoreDefaultModel = Effect.fnUntraced(function* (control: Control, options: Options, host: Host) {
  // A release that cannot tell its settings must still run the turn.
  const { effective, applied } = yield* Effect.orElseSucceed(
    control.ask({ subtype: "get_settings" }, MergedSettings),
    (): typeof MergedSettings.Type => ({ effective: {} }),
  )
  const model = modelFlag(options) || effective.env?.ANTHROPIC_MODEL || host.env.ANTHROPIC_MODEL || effective.model
  const { models } = yield* Effect.orElseSucceed(
    control.ask({ subtype: "list_models" }, Models),
    (): typeof Models.Type => ({ models: [] }),
  )
  const resolved = models.find(({ value }) => value === (model ?? "default"))?.resolvedModel ?? model
  // Each change leaves a line in the conversation, so the model is set only if it differs.
  if (resolved === undefined || resolved !== applied?.model)
    yield* control.ask({ subtype: "set_model", model }, Schema.Unknown)
})
