import { defineEngine, Level } from "@untether/core"
import { Effect } from "effect"

import { driverOnDemand, withLoaded } from "../on-demand.ts"
import { startupFiles } from "./about.ts"
import { plugin } from "./desk/plugin.ts"

import { environment } from "./environment.ts"
import { launchOf, Options } from "./options.ts"

const load = () => import("./driver.ts")

export const codex = defineEngine({
  id: "codex",
  title: "Codex",
  binary: "codex",
  install: "npm install -g @openai/codex",
  capabilities: {
    levels: Level.literals,
    approvals: true,
    denyReason: true,
    questions: true,
    steering: true,
    images: true,
    instructions: true,
    fork: true,
    compact: true,
  },
  resume: { line: (id) => `codex resume ${id}`, pattern: /codex\s+resume\s+(\w[\w-]*)/i },
  environment,
  modes: { safe: "ask", auto: "edits" },
  desk: { plugin, serve: (host) => withLoaded(load, ({ serveDesk }) => serveDesk(host)) },
  options: Options,
  preload: () => Promise.all([load(), import("toml")]),
  make: (options, host) =>
    Effect.map(
      driverOnDemand(async () => (await load()).makeDriver(options, host), {
        sessions: true,
        copySession: true,
        models: true,
        quota: true,
        inspect: true,
        checkSandbox: true,
        login: true,
      }),
      (driver) => ({
        ...driver,
        defaults: { model: launchOf(options).model },
        startupFiles: (cwd) => startupFiles(host, launchOf(options).profile, cwd),
      }),
    ),
})
