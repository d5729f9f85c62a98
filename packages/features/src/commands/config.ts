import { type Command, type Place, SETTINGS, type SettingName, Setup, type TapCall } from "@untether/bridge/api"
import { bold, code, inline, lines, paragraphs } from "@untether/chat"
import { Configuration, modeOf } from "@untether/config"
import { Effect, Record } from "effect"
import { changeSetting, settingsAt } from "../settings/change.ts"
import { showGrants } from "../settings/grants.ts"
import { BACK_TO_CONFIG, homePage, settingPage } from "../settings/pages.ts"
import { shortHash } from "../short-hash.ts"

export const showSetting = Effect.fnUntraced(function* (place: Place, name: SettingName) {
  const now = yield* settingsAt(place)
  const page = yield* Effect.match(now.options(name), {
    onSuccess: (options) => settingPage(now, name, options),
    onFailure: ({ message }) => settingPage(now, name, [], message),
  })
  const grants = name === "permissions" ? yield* showGrants(place) : undefined
  if (!grants) return page
  return { body: paragraphs(page.body, grants.body), buttons: [...(page.buttons ?? []), ...grants.buttons] }
})

const showHome = Effect.fnUntraced(function* ({ place, commands }: Pick<TapCall, "place" | "commands">) {
  const now = yield* settingsAt(place)
  const pages = commands.flatMap(({ name, configPage, listed }) =>
    configPage && (listed?.(now.around.config) ?? true) ? [{ label: configPage, data: `${name}:show:` }] : [],
  )
  return homePage(now, [...pages, { label: "About", data: "config:about:" }])
})

const showAbout = Effect.gen(function* () {
  const { path, current } = yield* Configuration
  const body = lines(
    bold(`untether ${(yield* Setup).version}`),
    `Mode: ${modeOf(yield* current)}`,
    inline("Config: ", code(path)),
  )
  return { body, buttons: [[BACK_TO_CONFIG]] }
})

export const config: Command = {
  name: "config",
  description: "Settings for this chat or topic",
  bare: true,
  onText: showHome,
  onTap: Effect.fnUntraced(function* (tap) {
    const { place, action } = tap
    const [key, tag] = tap.id.split("=")
    const name = Record.keys(SETTINGS).find((each) => each === key)
    if (name === undefined) return { replace: yield* action === "about" ? showAbout : showHome(tap) }
    if (action === "page") return { replace: yield* showSetting(place, name) }

    const options = action === "set" ? yield* (yield* settingsAt(place)).options(name) : []
    const picked = options.find(({ value }) => shortHash(value) === tag)
    if (action === "set" && !picked)
      return { refusal: "That choice is no longer offered.", replace: yield* showSetting(place, name) }
    const changed = yield* Effect.either(changeSetting(place, name, picked?.value))
    if (changed._tag === "Left") return { refusal: changed.left.message }
    return { toast: changed.right, replace: yield* showSetting(place, name) }
  }),
}
