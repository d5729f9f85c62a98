import { defineEngine, Level, type QuotaWindow } from "@untether/core"
import { Effect } from "effect"
import { makeSandbox } from "../sandbox/sandbox.ts"
import { TITLE } from "./control.ts"
import { copySession } from "./copy.ts"
import { desk } from "./desk/index.ts"
import { environment } from "./environment.ts"
import { configuredPermissions, MODES, Options } from "./options.ts"
import { makeQueries } from "./queries.ts"
import { openSession } from "./session.ts"
import { startupFiles, storedSessions } from "./stored.ts"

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
  desk,
  options: Options,
  make: (options, host) =>
    Effect.map(makeSandbox(host), (sandbox) => {
      const queries = makeQueries(options, host)
      // Some logins cannot be asked for their quota, yet report it during a turn.
      let reported: ReadonlyArray<QuotaWindow> = []
      return {
        ...queries,
        quota: Effect.map(queries.quota, (windows) => (windows.length > 0 ? windows : reported)),
        defaults: { permissions: configuredPermissions(options), model: options.model },
        sessions: (cwd, limit) => storedSessions(host, cwd, limit),
        checkSandbox: sandbox.check,
        copySession: (cwd, before) => copySession(host, cwd, before),
        startupFiles: (cwd) => startupFiles(host, cwd),
        open: (given) => openSession(options, host, sandbox, given, (windows) => (reported = windows)),
      }
    }),
})
