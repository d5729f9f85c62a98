import { join } from "node:path"
import { type Driver, type DriverSession, defineEngine, type Host, Level, type SessionOptions } from "@untether/core"
import { Effect, Schema } from "effect"
import type { Profile } from "../acp/profile.ts"
import { openSession } from "../acp/session.ts"
import { namedInFiles } from "../configured-variables.ts"
import { setting } from "../fields.ts"
import { makeSandbox, type Sandbox } from "../sandbox/sandbox.ts"
import { desk } from "./desk/index.ts"
import { checkResumable, copySession, forkSession, loadDirectory, modelsIn, sessionsIn } from "./directory.ts"
import { Providers } from "./schema.ts"
import { configFolder, INSTALL, type Server, TITLE } from "./server.ts"
import { makeServers, startupFiles } from "./servers.ts"
import { sideChannel } from "./side-channel.ts"
import { describe, normalise } from "./tools.ts"

const ID = "opencode"

/** The agent for each level. Our plugin makes them all ask, and the level decides what is approved unasked. */
const modes = (working: ReadonlyArray<string>): Profile["modes"] => ({
  plan: ["plan"],
  ask: working,
  edits: working,
  sandbox: working,
  auto: working,
  full: working,
})

const open = Effect.fnUntraced(function* (host: Host, server: Server, sandbox: Sandbox, options: SessionOptions) {
  const { cwd, resume: given, fork } = options
  const { agents, models, commands, hasUsersPlugins } = yield* loadDirectory(server.api, cwd)
  if (given !== undefined) yield* checkResumable(server.api, cwd, given)
  const resume = fork && given !== undefined ? yield* forkSession(server.api, cwd, given) : given
  const profile: Profile = {
    id: ID,
    title: TITLE,
    modes: modes(agents),
    defaults: { model: models.find(({ isDefault }) => isDefault)?.id, reasoning: "default" },
    steers: true,
    // OpenCode drops a prompt that begins like a command that it does not have.
    canSendAsIs: (text) => commands.some(({ name }) => text.trim().split(/\s/, 1)[0] === `/${name}`),
    // A plugin can write at any moment.
    gatesWrites: () => !hasUsersPlugins,
    normalise,
    describe,
    sideChannel: sideChannel(server, cwd, host.home, sandbox),
  }
  const session = yield* openSession(profile, server.connection, host, { ...options, resume })
  return { ...session, commands: Effect.succeed(commands) } satisfies DriverSession
})

/** Set to reach a cloud's own models, which take more than a key. */
const CLOUDS: ReadonlyArray<readonly [sign: string, prefix: string]> = [
  ["AWS_BEARER_TOKEN_BEDROCK", "AWS_"],
  ["AZURE_RESOURCE_NAME", "AZURE_"],
  ["VERTEX_LOCATION", "VERTEX_"],
]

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
  desk,
  options: Schema.Struct({ model: setting }),
  make: Effect.fnUntraced(function* ({ model }, host) {
    const serverFor = yield* makeServers(host)
    const sandbox = yield* makeSandbox(host)
    return {
      open: (options) => Effect.flatMap(serverFor(options.cwd), (server) => open(host, server, sandbox, options)),
      defaults: { model },
      sessions: (cwd, limit) =>
        Effect.scoped(Effect.flatMap(serverFor(cwd), (server) => sessionsIn(server, cwd, limit))),
      copySession: (cwd, before) =>
        Effect.scoped(Effect.flatMap(serverFor(cwd), ({ api }) => copySession(api, cwd, before))),
      models: (cwd) => Effect.scoped(Effect.flatMap(serverFor(cwd), ({ api }) => modelsIn(api, cwd))),
      inspect: Effect.gen(function* () {
        const { api, connection } = yield* serverFor(host.home)
        const { providers } = yield* api.get("/config/providers", host.home, Providers)
        // Its own hosted provider is listed with or without an account.
        const login = providers.some(({ id }) => id !== "opencode") ? "signed in" : "unknown"
        return { version: connection.agent.agentInfo?.version, login } as const
      }).pipe(Effect.scoped),
      checkSandbox: sandbox.check,
      startupFiles: (cwd) => startupFiles(host, cwd),
    } satisfies Driver
  }),
})
