import type { Driver, DriverSession, Host, SessionOptions } from "@untether/core"
import { Effect } from "effect"
import type { Profile } from "../acp/profile.ts"
import { openSession } from "../acp/session.ts"
import { makeSandbox, type Sandbox } from "../sandbox/sandbox.ts"
import { ID, TITLE } from "./about.ts"
import { checkResumable, copySession, forkSession, loadDirectory, modelsIn, sessionsIn } from "./directory.ts"
import { Providers } from "./schema.ts"
import type { Server } from "./server.ts"
import { makeServers } from "./servers.ts"
import { sideChannel } from "./side-channel.ts"
import { describe, normalise } from "./tools.ts"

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

export const makeDriver = Effect.fnUntraced(function* (host: Host) {
  const serverFor = yield* makeServers(host)
  const sandbox = yield* makeSandbox(host)
  return {
    open: (options) => Effect.flatMap(serverFor(options.cwd), (server) => open(host, server, sandbox, options)),
    sessions: (cwd, limit) => Effect.scoped(Effect.flatMap(serverFor(cwd), (server) => sessionsIn(server, cwd, limit))),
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
  } satisfies Driver
})

export { serve as serveDesk } from "./desk/index.ts"
