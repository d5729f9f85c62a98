import { chosen, type Option, SETTINGS, type SettingName } from "@untether/bridge/api"
import {
  type Button,
  bold,
  type Content,
  code,
  gist,
  inline,
  italic,
  lines,
  type Piece,
  paragraphs,
  sentence,
} from "@untether/chat"
import { Array as Arr, Record } from "effect"
import { shortHash } from "../short-hash.ts"
import type { PlaceSettings } from "./change.ts"
import { reachesTopics } from "./reach.ts"

const MOST_OPTIONS = 30

export const BACK_TO_CONFIG: Button = { label: "← Back", data: "config:home:" }

/** A setting's value for the next message here, which for permissions an approved plan may have changed. */
export const inForce = ({ settings, afterPlan }: PlaceSettings, name: SettingName) =>
  (name === "permissions" ? afterPlan : undefined) ?? settings[name].value

const stated = (now: PlaceSettings, name: SettingName): Piece => {
  const { value, source } = now.settings[name]
  if (value !== inForce(now, name))
    return sentence(
      `${SETTINGS[name].title}: \`${now.afterPlan}\` in this session, since its plan was approved. ` +
        `A new session starts at \`${value}\` (${source}); choose that again to go back to planning in this one.`,
    )
  return inline(
    `${SETTINGS[name].title}: `,
    value === undefined ? "the engine's default" : inline(code(value), ` (${source})`),
  )
}

/** The engine's page also says what runs on it, and what each level would choose. */
const engineDetails = (now: PlaceSettings, options: ReadonlyArray<Option>): Piece => {
  const { topic, chat, config } = now.around
  const levels = {
    topic: chosen(topic, "engine", ""),
    chat: chosen(chat, "engine", ""),
    project: config.projects[now.route.context.value.project ?? ""]?.default_engine,
    config: config.default_engine,
  }
  const defaults = Object.entries(levels).flatMap(([level, engine]) => (engine ? [`${engine} (${level})`] : []))
  return lines(
    stated(now, "model"),
    stated(now, "reasoning"),
    `Defaults: ${defaults.join(", ")}`,
    `Available: ${options.map(({ value }) => value).join(", ")}`,
  )
}

export const settingPage = (
  now: PlaceSettings,
  name: SettingName,
  options: ReadonlyArray<Option>,
  trouble?: string,
): Content => {
  const { title, about, perEngine, command, open } = SETTINGS[name]
  const shown = options.slice(0, MOST_OPTIONS)
  const current = inForce(now, name) ?? options.find(({ isDefault }) => isDefault)?.value
  const buttons = shown.map(({ value, label = value }) => ({
    label: `${value === current ? "✓ " : ""}${gist(label, 40)}`,
    data: `config:set:${name}=${shortHash(value)}`,
  }))
  return {
    body: paragraphs(
      lines(bold(`${title}${perEngine ? ` · ${now.engine}` : ""}`), about),
      lines(stated(now, name), name === "engine" && engineDetails(now, options)),
      reachesTopics(now.reach) && `A choice here applies to ${now.reach}.`,
      lines(...shown.map(({ value, about: meaning }) => meaning && inline(bold(value), `: ${meaning}`))),
      trouble ? sentence(trouble) : options.length === 0 && italic(`${now.engine} lists no choices.`),
      open && command && inline("For any other: ", code(`/${command.name} set <name>`)),
    ),
    buttons: [...Arr.chunksOf(buttons, 2), [{ label: "Clear", data: `config:clear:${name}` }, BACK_TO_CONFIG]],
  }
}

export const homePage = (now: PlaceSettings, others: ReadonlyArray<Button>): Content => {
  const buttons = Record.keys(SETTINGS)
    .filter((name) => SETTINGS[name].fits?.(now.known) ?? true)
    .map((name) => ({
      label: gist(`${SETTINGS[name].title}: ${inForce(now, name) ?? "default"}`, 32),
      data: `config:page:${name}`,
    }))
  return {
    body: lines(bold(`⚙️ Settings for ${now.reach}`), "Tap one to change it."),
    buttons: Arr.chunksOf([...buttons, ...others], 2),
  }
}
