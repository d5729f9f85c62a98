import { mkdtemp, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { capture, consume, type EngineError, type Host } from "@untether/core"
import { Effect, ExecutionStrategy, Exit, Schema, Scope } from "effect"
import { type Connection, connect, refused } from "../acp/connection.ts"
import { keyed } from "../fields.ts"
import { versionIn } from "../output.ts"
import { type Api, LOOPBACK, makeApi, USER } from "./api.ts"
import { PLUGIN } from "./plugin.ts"
import type { ServerEvent } from "./schema.ts"

export const TITLE = "OpenCode"
export const INSTALL = "npm install -g opencode-ai"

type Listener = (event: ServerEvent) => Effect.Effect<void>

/** One `opencode acp` process, with both ways of talking to it. */
export interface Server {
  readonly connection: Connection
  readonly api: Api
  readonly listen: (listener: Listener) => Effect.Effect<void, never, Scope.Scope>
}

/** The installed version, unless it is one that we cannot drive. */
export const checkVersion = Effect.fnUntraced(function* (host: Host) {
  const { stdout } = yield* capture(host, { command: "opencode", args: ["--version"], cwd: host.home })
  const version = versionIn(stdout)
  if (version && Number.parseInt(version, 10) > 1)
    return yield* refused(
      `OpenCode ${version} is not supported: 2.x handles permissions differently, so it could act without asking. Install 1.x with \`${INSTALL}\`.`,
    )
  return version
})

const writePlugin = Effect.gen(function* () {
  const folder = yield* Effect.acquireRelease(
    Effect.promise(() => mkdtemp(join(tmpdir(), "untether-opencode-"))),
    (made) => Effect.promise(() => rm(made, { recursive: true, force: true })),
  )
  const file = join(folder, "untether.mjs")
  yield* Effect.promise(() => writeFile(file, PLUGIN))
  return pathToFileURL(file).href
})

const InlineConfig = Schema.parseJson(
  Schema.Struct({ plugin: Schema.optional(Schema.Array(Schema.Unknown)) }, keyed(Schema.Unknown)),
)

const environment = Effect.fnUntraced(function* ({ env }: Host, { password }: Api, withholdAllowRules: boolean) {
  const given = yield* Effect.mapError(Schema.decode(InlineConfig)(env.OPENCODE_CONFIG_CONTENT || "{}"), () =>
    refused("`OPENCODE_CONFIG_CONTENT` is not a plain JSON object. Correct or unset it, then restart untether."),
  )
  const plugin = [...(given.plugin ?? []), [yield* writePlugin, { withholdAllowRules }]]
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
  withholdAllowRules: boolean,
): Effect.fn.Return<Server, EngineError, Scope.Scope> {
  const api = yield* makeApi
  const env = yield* environment(host, api, withholdAllowRules)
  const args = ["acp", "--hostname", LOOPBACK, "--port", String(api.port), "--mdns=false"]
  const life = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
  const connection = yield* Scope.extend(connect(TITLE, host, { command: "opencode", args, cwd: host.home, env }), life)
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
  return { connection, api, listen }
})
