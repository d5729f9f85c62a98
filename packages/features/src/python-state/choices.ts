import type { Choices, SettingName } from "@untether/bridge/api"
import type { Permissions } from "@untether/core"
import { Record } from "effect"
import { entries, type Overrides, type Preferences } from "./files.ts"

const SETTING_OF: Readonly<Record<keyof typeof Overrides.Type, SettingName>> = {
  model: "model",
  reasoning: "reasoning",
  permission_mode: "permissions",
  ask_questions: "questions",
  diff_preview: "diffPreview",
  show_api_cost: "cost",
  show_subscription_usage: "quota",
  show_resume_line: "resumeLine",
  budget_enabled: "budget",
  budget_auto_cancel: "autoCancel",
  loop_enabled: "loop",
}

/** What each stored mode meant there. Claude's `auto` was a plan approved for the user. */
const MODES: Readonly<Record<string, Readonly<Record<string, Permissions>>>> = {
  claude: {
    plan: "plan",
    default: "ask",
    acceptEdits: "edits",
    auto: "plan-auto",
    "plan-auto": "plan-auto",
    bypassPermissions: "full",
  },
  codex: { safe: "ask", "*": "edits" },
  gemini: { auto_edit: "edits", yolo: "full", "*": "plan" },
}

const storedValue = (engine: string, key: string, value: string | boolean) => {
  if (typeof value === "boolean") return value ? "on" : "off"
  return key === "permission_mode" ? (MODES[engine]?.[value] ?? MODES[engine]?.["*"]) : value
}

export const choicesFrom = (
  { default_engine, trigger_mode, engine_overrides }: typeof Preferences.Type,
  context: { readonly project?: string | undefined; readonly branch?: string | undefined } = {},
): Choices => {
  const overrides = entries(engine_overrides).flatMap(([engine, values]) =>
    Record.toEntries(SETTING_OF).flatMap(([key, name]) => {
      const value = values[key]
      return value === undefined ? [] : [[`${engine}.${name}`, storedValue(engine, key, value)] as const]
    }),
  )
  return {
    ...Object.fromEntries(overrides),
    engine: default_engine,
    listen: trigger_mode === "mentions" || trigger_mode === "all" ? trigger_mode : undefined,
    project: context.project?.toLowerCase(),
    branch: context.branch,
  }
}
