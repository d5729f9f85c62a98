import {
  type Call,
  type Command,
  isOn,
  knownEngines,
  SETTINGS,
  type SettingName,
  type TapCall,
  usage,
  words,
} from "@untether/bridge/api"
import { Effect, Record } from "effect"
import { changeSetting, settingsAt } from "../settings/change.ts"
import { withdrawGrants } from "../settings/grants.ts"
import { showSetting } from "./config.ts"

/** `[show]`, `[set] [engine] <value>` or `clear [engine]`. */
export const onSettingText = (name: SettingName) =>
  Effect.fnUntraced(function* ({ place, args, once }: Call) {
    const { perEngine, command } = SETTINGS[name]
    const given = yield* words(args)
    const verb = given[0]?.toLowerCase()
    if (verb === undefined && command?.toggles)
      return yield* changeSetting(place, name, isOn((yield* settingsAt(place)).settings[name]) ? "off" : "on", { once })
    if (verb === undefined || (verb === "show" && given.length === 1)) return yield* showSetting(place, name)

    const clears = verb === "clear" || verb === "reset"
    const rest = clears || verb === "set" ? given.slice(1) : [...given]
    const value = clears ? undefined : rest.pop()
    const forEngine = perEngine ? " [engine]" : ""
    const form = `/${command?.name} [show | set${forEngine} <value> | clear${forEngine}]`
    const engines = (yield* knownEngines).map(({ engine }) => engine.id)
    const lacksValue = value === undefined || (perEngine && rest.length === 0 && engines.includes(value.toLowerCase()))
    if ((!clears && lacksValue) || rest.length > (perEngine ? 1 : 0)) return yield* usage(form)
    // Without `set`, an unlisted word is more likely a typo or a guess, such as `/model list`.
    const change = changeSetting(place, name, value, { engine: rest[0]?.toLowerCase(), listedOnly: verb !== "set" })
    return yield* Effect.catchTag(change, "NotAChoice", ({ message }) => usage(form, message))
  })

/** "Move to the sandbox level" under a request, and the buttons that withdraw grants. */
const onPermissionsTap = Effect.fnUntraced(function* ({ place, action, id, once }: TapCall) {
  if (action === "withdraw") {
    const count = yield* withdrawGrants(place, id)
    const toast = count > 0 ? "Withdrawn: it will ask again." : "That has been withdrawn already."
    return { toast, replace: yield* showSetting(place, "permissions") }
  }
  const changed = yield* Effect.either(changeSetting(place, "permissions", "sandbox", { engine: id, once }))
  return changed._tag === "Left" ? { refusal: changed.left.message } : { reply: changed.right }
})

const EXTRAS: Partial<Record<SettingName, Partial<Command>>> = { permissions: { risky: true, onTap: onPermissionsTap } }

/** One command for each setting that declares one. */
export const settingCommands: ReadonlyArray<Command> = Record.toEntries(SETTINGS).flatMap(([name, { command }]) =>
  command
    ? [{ name: command.name, description: command.description, onText: onSettingText(name), ...EXTRAS[name] }]
    : [],
)
