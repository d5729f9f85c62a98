import { join } from "node:path"
import { capture, defineEngine, type Inspection, xdgFolders } from "@untether/core"
import { Effect, Schema } from "effect"
import { DOLLAR_NAME, namedInFiles } from "../configured-variables.ts"
import { setting } from "../fields.ts"
import { withLoaded } from "../on-demand.ts"
import { versionIn } from "../output.ts"

const load = () => import("./session.ts")

export const amp = defineEngine({
  id: "amp",
  title: "Amp",
  label: "deprecated",
  binary: "amp",
  install: "npm install -g @ampcode/cli",
  // It runs tools without asking, and has no way to put a request to us.
  capabilities: { levels: ["full"], images: true },
  resume: { line: (id) => `amp threads continue ${id}`, pattern: /\bamp\s+threads\s+continue\s+(T-[\w-]+)/ },
  environment: {
    prefixes: ["AMP_"],
    configured: namedInFiles(
      ({ env, home }) => [env.AMP_SETTINGS_FILE ?? join(xdgFolders(env, home).config, "amp", "settings.json")],
      DOLLAR_NAME,
    ),
  },
  options: Schema.Struct({
    model: setting,
    mode: setting,
    dangerously_allow_all: Schema.optional(Schema.Boolean),
    /** Older configs set it. Prompts now always go that way. */
    stream_json_input: Schema.optional(Schema.Boolean),
  }),
  preload: load,
  make: (options, host) =>
    Effect.succeed({
      defaults: { model: options.model, permissions: options.dangerously_allow_all ? "full" : undefined },
      open: (given) => withLoaded(load, ({ openSession }) => openSession(options.mode, host, given)),
      inspect: Effect.map(
        capture(host, { command: "amp", args: ["--version"], cwd: host.home }),
        ({ stdout }): Inspection => ({ version: versionIn(stdout), login: "unknown" }),
      ),
    }),
})
