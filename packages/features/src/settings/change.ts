import {
  ChoiceStore,
  choose,
  enginesOn,
  Grants,
  knownEngine,
  levelNow,
  Offered,
  type Once,
  type Place,
  problem,
  Router,
  Runs,
  requireAdmin,
  resolveSettings,
  SETTINGS,
  type SettingName,
  scopeOf,
  startAhead,
} from "@untether/bridge/api"
import { sameAddress } from "@untether/chat"
import { Data, Effect } from "effect"
import { levelAfterPlan } from "./approved-plan.ts"
import { reachesTopics, reachOf } from "./reach.ts"

/** The settings of a place, for the engine named or else the one that a plain message would go to. */
export const settingsAt = Effect.fnUntraced(function* (place: Place, named?: string) {
  const router = yield* Router
  const around = yield* router.surroundings(place)
  const route = yield* router.resolve(place)
  const known = yield* knownEngine(named ?? route.engine.value)
  const engine = known.engine.id
  const settings = { ...resolveSettings(around, engine), engine: route.engine }
  const offered = yield* Offered
  const options = (name: SettingName) =>
    offered.options(name, {
      machine: route.machine,
      engine,
      project: route.context.value.project,
      model: settings.model.value,
    })
  const afterPlan = yield* levelAfterPlan(place, route)
  const reach = yield* reachOf(place)
  return { reach, around, route, afterPlan, known, engine, settings, options, scope: scopeOf(around.config, place) }
})
export type PlaceSettings = Effect.Effect.Success<ReturnType<typeof settingsAt>>

export class NotAChoice extends Data.TaggedError("NotAChoice")<{ readonly message: string }> {}

const CHOICES_NAMED = 12

const validated = Effect.fnUntraced(function* (now: PlaceSettings, name: SettingName, typed: string) {
  const setting = SETTINGS[name]
  const wanted = setting.command?.synonyms?.[typed.toLowerCase()] ?? typed.toLowerCase()
  const engines = yield* enginesOn(now.route)
  const unready = name === "engine" ? yield* engines.obstacle(yield* knownEngine(wanted)) : undefined
  if (unready) return yield* unready
  const unusable = name === "permissions" && wanted === "sandbox" && (yield* engines.sandboxProblem(now.engine))
  if (unusable) return yield* problem(unusable)
  const values = (yield* now.options(name)).map(({ value }) => value)
  const found = values.find((value) => value.toLowerCase() === wanted)
  if (found !== undefined) return found
  if (values.length === 0 && setting.open) return typed
  if (values.length === 0)
    return yield* problem(`${now.engine} has no ${setting.title.toLowerCase()} setting for this model.`)
  const named = `${values.slice(0, CHOICES_NAMED).join(", ")}${values.length > CHOICES_NAMED ? " and more" : ""}`
  const anyway = setting.open ? " With `set`, any name is taken." : ""
  return yield* new NotAChoice({ message: `\`${typed}\` is not one of the choices: ${named}.${anyway}` })
})

/** Takes a choice to the runs that are under way where it applies. Gives whether one of them follows it. */
const reachRuns = Effect.fnUntraced(function* ({ scope }: PlaceSettings, name: SettingName, value: string | undefined) {
  const runs = yield* Runs
  const router = yield* Router
  let reached = false
  for (const run of runs.all()) {
    const { place, engine, permissions } = run.job
    const isHere = scope.topic === undefined ? place.at.chat === scope.chat : sameAddress(place.at, scope)
    if (!isHere || run.status.phase === "queued") continue
    const { source } = resolveSettings(yield* router.surroundings(place), engine)[name]
    if (scope.topic === undefined && source === "topic") continue
    yield* runs.followLevel(run, name === "permissions")
    const { allowance } = yield* levelNow(run.job, undefined)
    reached ||=
      permissions === undefined &&
      (name !== "permissions" || allowance.permissions === (value ?? allowance.permissions))
  }
  return reached
})

interface Change {
  readonly engine?: string | undefined
  readonly once?: Once
  /** Even a setting that is `open` takes only what is listed. */
  readonly listedOnly?: boolean
}

/** Sets a setting for the place's scope, or with `undefined` clears it. Returns the confirmation. */
export const changeSetting = Effect.fnUntraced(function* (
  place: Place,
  name: SettingName,
  typed: string | undefined,
  { engine, once = (effect) => effect, listedOnly }: Change = {},
) {
  const setting = SETTINGS[name]
  if (!setting.anyone) yield* requireAdmin(place)
  const before = yield* settingsAt(place, engine)
  const value = typed === undefined || (setting.open && !listedOnly) ? typed : yield* validated(before, name, typed)
  // Choosing a level again is how a person goes back to planning.
  if (name === "permissions") yield* (yield* Grants).plans.clear(place.at.chat)
  yield* once((yield* ChoiceStore).update(before.scope, (choices) => choose(choices, name, before.engine, value)))
  if (name === "engine") yield* startAhead(place)
  const reached = (name === "permissions" || name === "diffPreview") && (yield* reachRuns(before, name, value))

  const { value: inForce, source } = (yield* settingsAt(place, engine)).settings[name]
  const subject = `${setting.title}${setting.perEngine ? ` for ${before.engine}` : ""}`
  const caveat = reached ? " The running turn has it too." : ""
  if (value !== undefined) return `${subject}: \`${value}\` in ${before.reach}.${caveat}`
  const wider = reachesTopics(before.reach) ? ` in ${before.reach}` : ""
  return `${subject}: back to ${inForce === undefined ? "the engine's default" : `\`${inForce}\` (${source})`}${wider}.${caveat}`
})
