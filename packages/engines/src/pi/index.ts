import { join } from "node:path"
import { defineEngine, Level } from "@untether/core"
import { Effect } from "effect"
import { DOLLAR_NAME, namedInFiles } from "../configured-variables.ts"
import { makeSandbox } from "../sandbox/sandbox.ts"
import { copySession } from "./copy.ts"
import { desk } from "./desk.ts"
import { agentDir, startupFiles, storedSessions } from "./files.ts"
import { Options } from "./options.ts"
import { INSTALL, inspect, listModels, usableVersion } from "./queries.ts"
import { openSession } from "./session.ts"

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
  desk,
  options: Options,
  make: (options, host) =>
    Effect.map(makeSandbox(host), (sandbox) => {
      let recentEnough = false
      // Asked only until it has passed once, and beside the start rather than before it.
      const checkVersion = Effect.suspend(() => (recentEnough ? Effect.void : usableVersion(host))).pipe(
        Effect.tap(() => {
          recentEnough = true
        }),
      )
      return {
        defaults: { model: options.model },
        open: (session) =>
          Effect.zipRight(checkVersion, Effect.either(openSession(host, options, sandbox, session)), {
            concurrent: true,
          }).pipe(Effect.flatten),
        sessions: (cwd, limit) => storedSessions(host, options, cwd, limit),
        copySession: (cwd, before) => copySession(host, options, cwd, before),
        models: (cwd) => listModels(host, options, cwd),
        checkSandbox: sandbox.check,
        inspect: inspect(host, options),
        startupFiles: (cwd) => startupFiles(host, options, cwd),
      }
    }),
})
