import { join } from "node:path"
import { defineEngine, LEVELS_WITHOUT_SANDBOX } from "@untether/core"
import { Effect, Schema } from "effect"
import { DOLLAR_NAME, namedInFiles } from "../configured-variables.ts"
import { setting } from "../fields.ts"
import { driverOnDemand } from "../on-demand.ts"
import { geminiFolder, NAMES, startupFiles } from "./about.ts"

const load = () => import("./driver.ts")

export const gemini = defineEngine({
  ...NAMES,
  binary: "gemini",
  install: "npm install -g @google/gemini-cli",
  label: "deprecated",
  capabilities: { levels: LEVELS_WITHOUT_SANDBOX, approvals: true, plans: true, images: true },
  resume: { line: (id) => `gemini --resume ${id}`, pattern: /gemini\s+--resume\s+([\w-]+)/i },
  environment: {
    prefixes: ["GEMINI_", "GOOGLE_GEMINI_", "GOOGLE_GENAI_", "GOOGLE_VERTEX_", "GOOGLE_CLOUD_"],
    configured: namedInFiles((place) => [join(geminiFolder(place), "settings.json")], DOLLAR_NAME),
  },
  modes: { plan: "plan", default: "ask", auto_edit: "edits", autoEdit: "edits", yolo: "full" },
  options: Schema.Struct({ model: setting, skip_trust: Schema.optional(Schema.Boolean) }),
  preload: load,
  make: (options, host) =>
    Effect.map(
      driverOnDemand(async () => (await load()).makeDriver(options.skip_trust, host), {
        sessions: true,
        models: true,
        inspect: true,
      }),
      (driver) => ({ ...driver, defaults: { model: options.model }, startupFiles: (cwd) => startupFiles(host, cwd) }),
    ),
})
