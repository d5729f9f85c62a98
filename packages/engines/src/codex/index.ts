import { defineEngine, Level } from "@untether/core"
import { Effect } from "effect"
import { onceItWorks } from "../sandbox/once.ts"
import { makeTemporary } from "../sandbox/temporary.ts"
import { readConfig, startupFiles } from "./config.ts"
import { desk } from "./desk/index.ts"
import { environment } from "./environment.ts"
import { facilities } from "./facilities.ts"
import { launchOf, Options } from "./options.ts"
import { shareServer } from "./server.ts"
import { openSession } from "./session.ts"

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
  desk,
  options: Options,
  make: Effect.fnUntraced(function* (options, host) {
    const { args, profile, model } = launchOf(options)
    const temporary = yield* makeTemporary(host)
    const hold = Effect.map(yield* shareServer(host, args), (server) => ({
      server,
      host,
      args,
      temporary,
      userConfig: (cwd: string) => readConfig(server, host, profile, cwd),
    }))
    return {
      ...facilities(hold),
      defaults: { model },
      checkSandbox: yield* onceItWorks(Effect.scoped(Effect.flatMap(hold, ({ server }) => server.checkSandbox))),
      startupFiles: (cwd) => startupFiles(host, profile, cwd),
      open: (session) => Effect.flatMap(hold, (context) => openSession(context, session)),
    }
  }),
})
