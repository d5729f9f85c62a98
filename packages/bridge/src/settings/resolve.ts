import type { Config } from "@untether/config"
import { Record, Schema } from "effect"
import type { KnownEngine } from "../machines/engines.ts"
import type { Choices } from "../store/choices.ts"
import { SETTINGS, type SettingName } from "./settings.ts"

export const Source = Schema.Literal(
  "trigger",
  "reply",
  "resume line",
  "directive",
  "topic",
  "chat",
  "project chat",
  "project",
  "config",
  "default",
)
export type Source = typeof Source.Type

export interface Sourced<A> {
  readonly value: A
  readonly source: Source
}

const Setting = Schema.Struct({ value: Schema.optional(Schema.String), source: Source })

/** Stored with a run. A setting that a later release adds has its default there. */
export const Resolved = Schema.Struct(
  Record.map(SETTINGS, ({ fallback }) =>
    Schema.optionalWith(Setting, { default: () => ({ value: fallback, source: "default" as const }) }),
  ),
)
export type Resolved = typeof Resolved.Type

/** The strongest of the candidates that has a value. */
export const strongest = <A>(
  ...candidates: ReadonlyArray<readonly [Source, A | undefined]>
): Sourced<A> | undefined => {
  for (const [source, value] of candidates) if (value !== undefined) return { source, value }
}

/** Imported choices can hold any setting for one engine alone. */
export const chosen = (choices: Choices | undefined, name: SettingName, engine: string) =>
  choices?.[`${engine}.${name}`] ?? choices?.[name]

/** `undefined` clears. A choice for all engines replaces any that was made for one. */
export const choose = (choices: Choices, name: SettingName, engine: string, value: string | undefined): Choices =>
  SETTINGS[name].perEngine
    ? { ...choices, [`${engine}.${name}`]: value }
    : { ...Record.filter(choices, (_, key) => !key.endsWith(`.${name}`)), [name]: value }

export interface Layers {
  readonly config: Config
  readonly engines: ReadonlyArray<KnownEngine>
  readonly chat: Choices
  /** Only in a managed topic. */
  readonly topic: Choices | undefined
}

/** Each setting falls through on its own: topic, chat, config, default. */
export const resolveSettings = ({ config, engines, chat, topic }: Layers, engine: string): Resolved => {
  const known = engines.find((each) => each.engine.id === engine)
  return Record.map(
    SETTINGS,
    (setting, name): Sourced<string | undefined> =>
      strongest(
        ["topic", chosen(topic, name, engine)],
        ["chat", chosen(chat, name, engine)],
        ["config", setting.configured?.(config, known)],
      ) ?? { source: "default", value: setting.fallback },
  )
}

export const isOn = (setting: typeof Setting.Type) => setting.value === "on"
