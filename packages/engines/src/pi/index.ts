import { join } from "node:path"
import { defineEngine, Level } from "@untether/core"
import { Effect } from "effect"
import { DOLLAR_NAME, namedInFiles } from "../configured-variables.ts"

import { driverOnDemand, withLoaded } from "../on-demand.ts"
import { agentDir, INSTALL, startupFiles } from "./about.ts"
import { plugin } from "./desk-plugin.ts"

import { Options } from "./options.ts"

const load = () => import("./driver.ts")

export const pi = defineEngine({
  id: "pi",
  title: "Pi",
  binary: "pi",
  install: INSTALL,
  capabilities: {
    levels: Level.literals,
    approvals: true,
    denyReason: true,
    questions: true,
    steering: true,
    images: true,
    cost: true,
    instructions: true,
    fork: true,
    compact: true,
  },
  resume: {
    line: (id) => `pi --session ${/\s/.test(id) ? `"${id}"` : id}`,
    pattern: /pi\s+--session\s+(?:"([^"-][^"]*)"|'([^'-][^']*)'|([^\s"'`-][^\s`]*))/i,
  },
  environment: {
    prefixes: ["PI_"],
    keeps: (name, all) =>
      name.endsWith("_API_KEY") ||
      ["ANTHROPIC_OAUTH_TOKEN", "HF_TOKEN", "COPILOT_GITHUB_TOKEN"].includes(name) ||
      (name.startsWith("AWS_") && all.AWS_BEARER_TOKEN_BEDROCK !== undefined) ||
      (name.startsWith("AZURE_OPENAI_") && all.AZURE_OPENAI_API_KEY !== undefined),
    // Older versions take a key's whole value as a variable's name.
    configured: namedInFiles(
      (place) =>
        ["models.json", "auth.json", "settings.json", "mcp.json"].map((name) =>
          join(agentDir(place, { extra_args: [] }), name),
        ),
      DOLLAR_NAME,
      /"(?:apiKey|key)"\s*:\s*"(\w+)"/g,
    ),
  },
  desk: { plugin, serve: (host) => withLoaded(load, ({ serveDesk }) => serveDesk(host)), isOpen: "processes" },
  options: Options,
  preload: load,
  make: (options, host) =>
    Effect.map(
      driverOnDemand(async () => (await load()).makeDriver(options, host), {
        sessions: true,
        copySession: true,
        models: true,
        inspect: true,
        checkSandbox: true,
      }),
      (driver) => ({
        ...driver,
        defaults: { model: options.model },
        startupFiles: (cwd) => startupFiles(host, options, cwd),
      }),
    ),
})
