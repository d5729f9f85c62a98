import { join } from "node:path"
import { defineEngine, Level } from "@untether/core"
import { Effect, Schema } from "effect"
import { namedInFiles } from "../configured-variables.ts"
import { setting } from "../fields.ts"
import { driverOnDemand, withLoaded } from "../on-demand.ts"
import { configFolder, ID, INSTALL, startupFiles, TITLE } from "./about.ts"
import { plugin } from "./desk/plugin.ts"

/** Set to reach a cloud's own models, which take more than a key. */
const CLOUDS: ReadonlyArray<readonly [sign: string, prefix: string]> = [
  ["AWS_BEARER_TOKEN_BEDROCK", "AWS_"],
  ["AZURE_RESOURCE_NAME", "AZURE_"],
  ["VERTEX_LOCATION", "VERTEX_"],
]

const load = () => import("./driver.ts")

export const opencode = defineEngine({
  id: ID,
  title: TITLE,
  binary: "opencode",
  install: INSTALL,
  capabilities: {
    levels: Level.literals,
    approvals: true,
    denyReason: true,
    questions: true,
    steering: true,
    images: true,
    cost: true,
    fork: true,
    compact: true,
  },
  resume: {
    line: (id) => `opencode --session ${id}`,
    pattern: /opencode(?:\s+run)?\s+(?:--session|-s)\s+(ses_[a-z0-9]+)/i,
  },
  environment: {
    prefixes: ["OPENCODE_"],
    keeps: (name, all) =>
      name.endsWith("_API_KEY") ||
      name === "HF_TOKEN" ||
      CLOUDS.some(([sign, prefix]) => all[sign] && name.startsWith(prefix)),
    configured: namedInFiles(
      (place) =>
        [
          ...["opencode.json", "opencode.jsonc"].map((name) => join(configFolder(place), name)),
          place.env.OPENCODE_CONFIG ?? [],
        ].flat(),
      /\{env:(\w+)\}/g,
      /"env"\s*:\s*\[\s*"(\w+)"/g,
    ),
  },
  desk: { plugin, serve: (host) => withLoaded(load, ({ serveDesk }) => serveDesk(host)), isOpen: "processes" },
  options: Schema.Struct({ model: setting }),
  preload: load,
  make: (options, host) =>
    Effect.map(
      driverOnDemand(async () => (await load()).makeDriver(host), {
        sessions: true,
        copySession: true,
        models: true,
        inspect: true,
        checkSandbox: true,
      }),
      (driver) => ({ ...driver, defaults: { model: options.model }, startupFiles: (cwd) => startupFiles(host, cwd) }),
    ),
})
