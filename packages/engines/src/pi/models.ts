import { engineError, type Model, type Settings } from "@untether/core"
import { Effect, Schema } from "effect"
import { flagValue, type Options } from "./options.ts"
import type { Rpc } from "./rpc.ts"
import { type Hello, Models, type PiModel, type SessionState } from "./schema.ts"

const THINKING = ["off", "minimal", "low", "medium", "high", "xhigh", "max"]
const WITH_THINKING = new RegExp(`^(.*):(${THINKING.join("|")})$`)

export const nameOf = ({ provider, id }: PiModel) => `${provider}/${id}`

/** Pi's own rule: the top two levels must be declared, and the rest hold unless they are ruled out. */
const thinkingLevels = ({ reasoning, thinkingLevelMap: declared = {} }: PiModel) =>
  THINKING.filter((level, rank) => reasoning && declared[level] !== null && (rank < 5 || level in declared))

export const describeModel = (model: PiModel, current: PiModel | undefined): Model => ({
  id: nameOf(model),
  name: model.name ?? model.id,
  reasoning: thinkingLevels(model),
  isDefault: current !== undefined && nameOf(current) === nameOf(model),
})

/** As on Pi's command line: `provider/id`, an id, or part of one. */
const findModel = (models: ReadonlyArray<PiModel>, name: string, provider: string | undefined) => {
  const wanted = name.toLowerCase()
  const whole = (model: PiModel) => nameOf(model).toLowerCase() === wanted
  const offered = models.filter((model) => provider === undefined || model.provider === provider)
  return (
    offered.find(whole) ??
    offered.find(({ id }) => id.toLowerCase() === wanted) ??
    models.find(whole) ??
    // The last in order is the newest version.
    offered
      .filter((model) => nameOf(model).toLowerCase().includes(wanted))
      .sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }))
      .at(-1)
  )
}

const unknown = (what: string, name: string) =>
  engineError(`Pi has no ${what} \`${name}\`. Choose another with \`/${what}\`.`)

/** Keeps a process on the chosen model and thinking level, and takes it back to the user's defaults when none is. */
export const makeModelSelector = (rpc: Rpc, options: Options, hello: Hello, opened: typeof SessionState.Type) => {
  let { model, thinkingLevel: thinking } = opened
  const openedOn = model && nameOf(model)
  // A resumed session opens on what it last used, unless a flag says otherwise.
  const restored = opened.messageCount > 0 && !flagValue(options, "--model")
  const userDefault = restored && hello.defaultModel ? `${hello.defaultProvider}/${hello.defaultModel}` : undefined
  let resolved = openedOn

  const switchTo = Effect.fnUntraced(function* (name: string, chosen: boolean) {
    const { models } = yield* rpc.request("get_available_models", {}, Models)
    const found = findModel(models, name, options.provider ?? flagValue(options, "--provider"))
    if (!found && chosen) return yield* unknown("model", name)
    resolved = name
    if (!found || (model && nameOf(found) === nameOf(model))) return
    yield* rpc.request("set_model", { provider: found.provider, modelId: found.id }, Schema.Unknown)
    model = found
    thinking = ""
  })

  return Effect.fnUntraced(function* (settings: Settings) {
    const [, chosen = settings.model, suffix] = WITH_THINKING.exec(settings.model ?? "") ?? []
    const name = chosen ?? userDefault ?? openedOn
    if (name !== undefined && name !== resolved) yield* switchTo(name, chosen !== undefined)
    const usual = (model && hello.modelThinkingLevels?.[nameOf(model)]) ?? hello.defaultThinkingLevel ?? "medium"
    const level = settings.reasoning ?? suffix ?? flagValue(options, "--thinking") ?? usual
    // Pi would take any other word to mean `off`.
    if (!THINKING.includes(level)) return yield* unknown("reasoning", level)
    if (level !== thinking) yield* rpc.request("set_thinking_level", { level }, Schema.Unknown)
    thinking = level
    return model
  })
}
