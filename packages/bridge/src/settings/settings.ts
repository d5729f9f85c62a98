import type { Config } from "@untether/config"
import { type Engine, type Level, type Model, Permissions } from "@untether/core"
import { Schema } from "effect"
import type { KnownEngine } from "../machines/engines.ts"

export interface Option {
  readonly value: string
  readonly label?: string
  readonly about?: string
  /** What the engine uses when nothing is chosen. */
  readonly isDefault?: boolean | undefined
}

/** What a setting's options may depend on. `models` is filled only for a setting that is `listedByEngine`. */
export interface Offer {
  readonly engines: ReadonlyArray<Engine>
  /** Those that the engine in use can hold. */
  readonly levels: ReadonlyArray<Level>
  readonly models: ReadonlyArray<Model>
  readonly model: string | undefined
}

/** A setting of a chat or topic. Its storage, its command and its `/config` page all derive from this. */
export interface Setting {
  readonly title: string
  readonly about: string
  readonly options: (offer: Offer) => ReadonlyArray<Option>
  readonly listedByEngine?: boolean
  /** A typed value need not be among the options. */
  readonly open?: boolean
  /** Kept for each engine on its own. */
  readonly perEngine?: boolean
  /** In a group, any allowed user may change it, not only an admin. */
  readonly anyone?: boolean
  /** Whether it means anything for this engine. */
  readonly fits?: (known: KnownEngine) => boolean
  readonly configured?: (config: Config, known: KnownEngine | undefined) => string | undefined
  /** Absent leaves it to the engine. */
  readonly fallback?: string
  readonly command?: {
    readonly name: string
    readonly description: string
    /** Other words for its values. */
    readonly synonyms?: Readonly<Record<string, string>>
    /** Alone, it flips between on and off rather than showing itself. */
    readonly toggles?: boolean
  }
}

const fixed = (options: Readonly<Record<string, string>>) => () =>
  Object.entries(options).map(([value, about]) => ({ value, about }))

const onOff = (on: boolean) => (on ? "on" : "off")

const toggle = (title: string, about: string, rest: Partial<Setting>): Setting => ({
  title,
  about,
  perEngine: true,
  options: () => [{ value: "on" }, { value: "off" }],
  ...rest,
})

const can = (ability: keyof Engine["capabilities"]) => (known: KnownEngine) =>
  Boolean(known.engine.capabilities[ability])

const isPermissions = Schema.is(Permissions)

const PERMISSIONS: Readonly<Record<Permissions, string>> = {
  plan: "read only, until you approve its plan",
  ask: "ask before edits and commands",
  edits: "edit the project, ask for the rest",
  sandbox: "also commands, in a sandbox with no network",
  auto: "edits, and what the engine's reviewer passes",
  full: "everything but your own ask and deny rules",
  "plan-auto": "plan first, then go on as full",
}

const declared = {
  permissions: {
    title: "Permissions",
    about: "What the agent may do without asking.",
    options: ({ levels }) => fixed(PERMISSIONS)().filter(({ value }) => value !== "sandbox" || levels.includes(value)),
    configured: (config, known) => {
      const own = known && config.engines[known.engine.id]?.permissions
      return (isPermissions(own) ? own : undefined) ?? known?.defaults.permissions ?? config.permissions
    },
    fallback: "edits",
    command: { name: "permissions", description: "What runs without asking" },
  },
  engine: {
    title: "Engine",
    about: "The agent that new messages go to.",
    options: ({ engines }) => engines.map(({ id, label }) => ({ value: id, label: label && `${id} (${label})` })),
    configured: (config) => config.default_engine,
    command: { name: "agent", description: "Show or choose the engine" },
  },
  model: {
    title: "Model",
    about: "Applies from the next message, to a live session too.",
    options: ({ models }) => models.map(({ id, name, isDefault }) => ({ value: id, label: name, isDefault })),
    listedByEngine: true,
    open: true,
    perEngine: true,
    configured: (_, known) => known?.defaults.model,
    command: { name: "model", description: "Show or choose the model" },
  },
  reasoning: {
    title: "Reasoning",
    about: "How hard the model thinks.",
    options: ({ models, model }) => {
      const inUse = models.filter((each) => (model === undefined ? each.isDefault : each.id === model))
      const levels = (inUse.length > 0 ? inUse : models).flatMap((each) => each.reasoning)
      return [...new Set(levels)].map((value) => ({ value }))
    },
    listedByEngine: true,
    perEngine: true,
    command: { name: "reasoning", description: "Show or choose the reasoning level" },
  },
  listen: {
    title: "Listen",
    about: "Which messages count as prompts.",
    options: fixed({ all: "every message", mentions: "mentions, replies to me, and commands" }),
    fallback: "all",
    command: { name: "listen", description: "Answer every message, or only mentions" },
  },
  followUps: {
    title: "Follow-ups",
    about: "What a message does while a turn is running.",
    options: fixed({ queue: "waits for the turn to end", steer: "goes into the turn" }),
    anyone: true,
    fits: can("steering"),
    fallback: "queue",
  },
  verbose: toggle("Verbose", "Show each step's output in the progress message.", {
    perEngine: false,
    anyone: true,
    configured: (config) => onOff(config.progress.verbosity === "verbose"),
    command: {
      name: "verbose",
      description: "More or less detail in progress",
      synonyms: { verbose: "on", compact: "off" },
      toggles: true,
    },
  }),
  questions: toggle("Ask mode", "When off, the agent assumes rather than asks, and says what it assumed.", {
    fits: can("questions"),
    fallback: "on",
  }),
  diffPreview: toggle("Diff preview", "Edits ask, with their diff, at the edits level too.", {
    fits: can("approvals"),
    fallback: "off",
  }),
  resumeLine: toggle("Resume line", "The command that continues the session in a terminal, under each answer.", {
    fits: ({ engine }) => engine.resume !== undefined,
    configured: (config) => onOff(config.chat.show_resume_line),
  }),
  cost: toggle("Cost line", "The turn's cost and tokens, under each answer.", {
    configured: (config) => onOff(config.footer.show_api_cost),
  }),
  quota: toggle("Quota line", "Subscription usage under each answer. It always shows from 70 %.", {
    fits: ({ runner }) => runner._tag === "Right" && runner.right.quota !== undefined,
    configured: (config) => onOff(config.footer.show_subscription_usage),
  }),
  budget: toggle("Budget", "Check spending against the limits in the config.", {
    configured: (config) => onOff(config.cost_budget.enabled),
  }),
  autoCancel: toggle("Auto-cancel", "Stop at a budget's limit rather than warn.", {
    configured: (config) => onOff(config.cost_budget.auto_cancel),
  }),
  loop: toggle("Loop mode", "Keep the agent's own schedules firing after its process has closed.", {
    fits: can("schedules"),
    configured: (config) => onOff(config.loop.enabled),
  }),
} satisfies Record<string, Setting>

export type SettingName = keyof typeof declared
export const SETTINGS: Readonly<Record<SettingName, Setting>> = declared
