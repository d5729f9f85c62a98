import { pathToFileURL } from "node:url"

import { capture, consume, type EngineError, engineError, type Host } from "@untether/core"

import { Effect, ExecutionStrategy, Exit, Schema, Scope } from "effect"
import { type Connection, connect } from "../acp/connection.ts"
import { keyed } from "../fields.ts"
import { installFile } from "../install.ts"
import { LOOPBACK } from "../loopback.ts"
import { versionIn } from "../output.ts"
import { configFolder, INSTALL, TITLE } from "./about.ts"
import { type Api, makeApi, USER } from "./api.ts"
import { type Hooks, makeHooks } from "./hooks.ts"
import { PLUGIN } from "./plugin.ts"
import type { ServerEvent } from "./schema.ts"
import { SHELL } from "./shell.ts"

type Listener = (event: ServerEvent) => Effect.Effect<void>

/** One `opencode acp` process, with each way of talking to it. */
export interface Server {
  readonly connection: Connection
  readonly api: Api
  readonly listen: (listener: Listener) => Effect.Effect<void, never, Scope.Scope>
  readonly answerHooks: Hooks["answer"]
}

const refuseUnsupported = (version: string | undefined) =>
  version && Number.parseInt(version, 10) > 1
    ? engineError(
        `OpenCode ${version} is not supported: 2.x handles permissions differently, so it could act without asking. Install 1.x with \`${INSTALL}\`.`,
      )
    : Effect.void

/** This takes a third of a second, so it is only for a process that has not told its version. */
const checkInstalled = (host: Host) =>
  Effect.flatMap(capture(host, { command: "opencode", args: ["--version"], cwd: host.home }), ({ stdout }) =>
    refuseUnsupported(versionIn(stdout)),
  )

const InlineConfig = Schema.parseJson(
  Schema.Struct({ plugin: Schema.optional(Schema.Array(Schema.Unknown)) }, keyed(Schema.Unknown)),
)

const environment = Effect.fnUntraced(function* (host: Host, { password }: Api, gate: string) {
  const { env } = host
  const given = yield* Effect.mapError(Schema.decode(InlineConfig)(env.OPENCODE_CONFIG_CONTENT || "{}"), () =>
    engineError("`OPENCODE_CONFIG_CONTENT` is not a plain JSON object. Correct or unset it, then restart untether."),
  )
  // Ours comes last, so it sees a call as the user's own plugins have left it.
  const ours = pathToFileURL(yield* installFile(configFolder(host), PLUGIN, ".mjs")).href
  const shell = yield* installFile(configFolder(host), SHELL, ".sh", 0o500)
  const plugin = [...(given.plugin ?? []), [ours, { gate, shell, snapshotsTurns: host.snapshotsTurns }]]
  // OpenCode's ACP side is itself a client of the port.
  const direct = [env.no_proxy ?? env.NO_PROXY, LOOPBACK].filter(Boolean).join()
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...given, plugin }),
    OPENCODE_SERVER_USERNAME: USER,
    OPENCODE_SERVER_PASSWORD: password,
    OPENCODE_ENABLE_QUESTION_TOOL: "1",
    // With any plugin, it first tries to fetch its plugin package. Ours needs none, and offline the retries take 70 s.
    npm_config_fetch_retries: "0",
    NO_PROXY: direct,
    no_proxy: direct,
  }
})

export const startServer = Effect.fnUntraced(function* (
  host: Host,
): Effect.fn.Return<Server, EngineError, Scope.Scope> {
  const api = yield* makeApi
  const hooks = yield* makeHooks(api)
  const env = yield* environment(host, api, hooks.address)
  const args = ["acp", "--hostname", LOOPBACK, "--port", String(api.port), "--mdns=false"]
  const life = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
  const connection = yield* connect(TITLE, host, { command: "opencode", args, cwd: host.home, env }).pipe(
    Scope.extend(life),
    // 2.x refuses our flags.
    Effect.tapError(() => checkInstalled(host)),
  )
  const version = versionIn(connection.agent.agentInfo?.version ?? "")
  yield* version ? refuseUnsupported(version) : checkInstalled(host)
  const listeners = new Set<Listener>()
  const events = yield* api.subscribe
  yield* consume(events, (event) => Effect.forEach([...listeners], (hear) => hear(event), { discard: true })).pipe(
    // Without its events a turn would hang on the next request. If the process is dying, it gets to say why first.
    Effect.zipRight(Effect.timeoutOption(connection.peer.closed, "5 seconds")),
    Effect.zipRight(Effect.uninterruptible(Scope.close(life, Exit.void))),
    Effect.interruptible,
    Effect.forkScoped,
  )
  const listen: Server["listen"] = (listener) =>
    Effect.acquireRelease(
      Effect.sync(() => void listeners.add(listener)),
      () => Effect.sync(() => listeners.delete(listener)),
    )
  return { connection, api, listen, answerHooks: hooks.answer }
})
