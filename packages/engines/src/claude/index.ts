import { defineEngine, Level } from "@untether/core"
import { Effect } from "effect"
import { driverOnDemand, withLoaded } from "../on-demand.ts"
import { startupFiles, TITLE } from "./about.ts"
import { plugin } from "./desk/plugin.ts"
import { environment } from "./environment.ts"
import { configuredPermissions, MODES, Options } from "./options.ts"

const load = () => import("./driver.ts")

export const claude = defineEngine({
  id: "claude",
  title: TITLE,
  binary: "claude",
  install: "npm install -g @anthropic-ai/claude-code",
  capabilities: {
    levels: Level.literals,
    approvals: true,
    denyReason: true,
    questions: true,
    plans: true,
    steering: true,
    images: true,
    cost: true,
    instructions: true,
    fork: true,
    compact: true,
    schedules: true,
  },
  resume: { line: (id) => `claude --resume ${id}`, pattern: /\bclaude\s+(?:--resume|-r)\s+(\w[\w-]*)/ },
  environment,
  modes: MODES,
  desk: {
    plugin,
    serve: (host) => withLoaded(load, ({ serveDesk }) => serveDesk(host)),
    isOpen: (place, sessionId) => withLoaded(load, ({ isOpen }) => isOpen(place, sessionId)),
  },
  options: Options,
  preload: load,
  make: (options, host) =>
    Effect.map(
      driverOnDemand(async () => (await load()).makeDriver(options, host), {
        sessions: true,
        copySession: true,
        models: true,
        quota: true,
        inspect: true,
        checkSandbox: true,
      }),
      (driver) => ({
        ...driver,
        defaults: { permissions: configuredPermissions(options), model: options.model },
        startupFiles: (cwd) => startupFiles(host, cwd),
      }),
    ),
})
