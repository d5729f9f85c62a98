import { engineError, type Model, type Peer, type Settings } from "@untether/core"
import { Effect, Schema } from "effect"
import { explain } from "./connection.ts"
import type { Profile } from "./profile.ts"
import { Offer, type Update } from "./schema.ts"

type Category = "mode" | "model" | "thought_level"

interface Control {
  readonly current: string
  readonly values: ReadonlyArray<{ readonly value: string; readonly name: string }>
  readonly setting: (value: string) => readonly [method: string, params: object]
}

const controlOf = ({ configOptions, modes, models }: Offer, category: Category): Control | undefined => {
  const option = configOptions?.find((each) => (each.category ?? each.id) === category)
  if (option?.options)
    return {
      current: String(option.currentValue),
      values: option.options.flatMap((entry) => ("options" in entry ? entry.options : [entry])),
      setting: (value) => ["session/set_config_option", { configId: option.id, value }],
    }
  if (category === "mode" && modes)
    return {
      current: modes.currentModeId,
      values: modes.availableModes.map(({ id, name }) => ({ value: id, name })),
      setting: (modeId) => ["session/set_mode", { modeId }],
    }
  if (category === "model" && models)
    return {
      current: models.currentModelId,
      values: models.availableModels.map(({ modelId, name }) => ({ value: modelId, name })),
      setting: (modelId) => ["session/set_model", { modelId }],
    }
}

const offers = (control: Control | undefined, wanted: string | undefined) =>
  control?.values.some(({ value }) => value === wanted) ?? false

const withValue = ({ configOptions, modes, models }: Offer, category: Category, value: string): Offer => ({
  configOptions: configOptions?.map((each) =>
    (each.category ?? each.id) === category ? { ...each, currentValue: value } : each,
  ),
  modes: modes && category === "mode" ? { ...modes, currentModeId: value } : modes,
  models: models && category === "model" ? { ...models, currentModelId: value } : models,
})

/** ACP tells the reasoning levels of the current model only, so they stand for all. */
export const modelsOf = (offer: Offer): ReadonlyArray<Model> => {
  const models = controlOf(offer, "model")
  const reasoning = controlOf(offer, "thought_level")?.values.map(({ value }) => value) ?? []
  return (models?.values ?? []).map(({ value, name }) => ({
    id: value,
    name,
    reasoning,
    isDefault: value === models?.current,
  }))
}

/** Keeps a session's mode, model and reasoning level in step with each turn's settings, sending only what changes. */
export const makeControls = (profile: Profile, peer: Peer, sessionId: string, opening: Offer) => {
  let offer = opening
  const initial = (category: Category) => controlOf(opening, category)?.current

  const set = Effect.fnUntraced(function* (category: Category, value: string | undefined) {
    const control = controlOf(offer, category)
    if (!control || value === undefined || value === control.current) return
    const [method, params] = control.setting(value)
    const result = yield* Effect.mapError(peer.request(method, { sessionId, ...params }, Schema.NullOr(Offer)), explain)
    offer = { ...withValue(offer, category, value), ...result }
  })
  const firstOffered = (category: Category, wanted: ReadonlyArray<string | undefined>) =>
    wanted.find((value) => offers(controlOf(offer, category), value))

  return {
    apply: Effect.fnUntraced(function* ({ level, model, reasoning }: Settings) {
      const { title, modes, defaults } = profile
      const mode = firstOffered("mode", modes[level])
      if (mode === undefined && level !== "full")
        return yield* engineError(
          `${title} cannot be held to the ${level} level: it has no \`${modes[level].join("` or `")}\` mode, so it might act without asking. Set permissions to \`full\` if you trust it, or use another engine.`,
        )
      if (model !== undefined && !controlOf(offer, "model"))
        return yield* engineError(`${title} offers no choice of model. Clear the model, then try again.`)
      yield* set("mode", mode ?? initial("mode"))
      yield* set("model", model ?? firstOffered("model", [defaults?.model]) ?? initial("model"))
      yield* set(
        "thought_level",
        reasoning ?? firstOffered("thought_level", [defaults?.reasoning, initial("thought_level")]),
      )
    }),
    /** Follows the changes that the agent makes itself. */
    observe: (update: Update) => {
      if (update.sessionUpdate === "current_mode_update") offer = withValue(offer, "mode", update.currentModeId)
      if (update.sessionUpdate === "config_option_update") offer = { ...offer, configOptions: update.configOptions }
    },
    hasReasoning: () => controlOf(offer, "thought_level") !== undefined,
    model: () => controlOf(offer, "model")?.current,
  }
}
