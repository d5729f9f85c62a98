import { execFile } from "node:child_process"
import { randomUUID } from "node:crypto"
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { promisify } from "node:util"
import { startBot } from "@untether/bot"
import { type BridgeOptions, Setup } from "@untether/bridge"
import { Transport } from "@untether/chat"
import { Configuration, merged, type Table } from "@untether/config"
import type { Engine } from "@untether/core"
import { type ChatMessage, type MemoryChatOptions, makeMemoryChat, type SayOptions } from "@untether/local/memory-chat"
import { Links, Machine } from "@untether/machine"
import { type Installed, makeWorker } from "@untether/worker"
import { ConfigProvider, Context, Effect, ExecutionStrategy, Exit, identity, Layer, Scope } from "effect"
import { type ScriptedOptions, scriptedEngine } from "./scripted-engine.ts"

/** The start of a run's last message. */
export const FINAL = /^(done|error|cancelled|interrupted) · /

/** Where the page's defaults differ, the chat in memory follows Telegram's. */
const AS_ON_TELEGRAM = { forward_coalesce_s: 1, files: { auto_put_mode: "upload" } }

/** A temporary folder that goes with the scope. */
export const scratchFolder = Effect.acquireRelease(
  Effect.promise(async () => realpath(await mkdtemp(join(tmpdir(), "untether-test-")))),
  (folder) => Effect.promise(() => rm(folder, { recursive: true, force: true, maxRetries: 3 })),
)

/** A git repository with one commit, on `main`. */
export const makeRepository = (path: string) =>
  Effect.promise(async () => {
    await mkdir(path, { recursive: true })
    await writeFile(join(path, "README.md"), "# A project\n")
    const commit = "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm start"
    await promisify(execFile)("sh", ["-c", `git init -qb main && git add . && ${commit}`], { cwd: path })
    return path
  })

/** A worker that lasts for the scope, however many bridges come and go. */
export const lastingMachine = Effect.fnUntraced(function* ({ engines, acp, env }: Installed) {
  const { methods, desk } = yield* makeWorker({ engines, acp, env, mark: randomUUID(), folder: yield* scratchFolder })
  yield* Effect.forkScoped(Effect.interruptible(desk.serve))
  return Machine.of({ ...methods, outlivesBridge: true })
})

export interface TestBridgeOptions extends BridgeOptions {
  /** Laid over the defaults, with the config file's own keys. `root` holds the project `app`. */
  readonly config?: Table | ((root: string) => Table)
  /** The text of a config file, in place of those defaults. */
  readonly configFile?: (root: string) => string
  /** Keys of `[transports.telegram]`, which the chat in memory takes too. */
  readonly chat?: Table
  readonly scripted?: ScriptedOptions
  /** Besides the scripted default engine. */
  readonly engines?: ReadonlyArray<Engine>
  readonly memory?: MemoryChatOptions
  /** Wraps the transport, as to inject faults. */
  readonly transport?: (transport: Transport["Type"]) => Transport["Type"]
  /** Its worker goes on when the bridge crashes or restarts, as the CLI's does. */
  readonly outlives?: boolean
  /** Wraps that worker, as to hold a call up. */
  readonly machine?: (machine: Machine["Type"]) => Machine["Type"]
  /** The way to the machines of the config. */
  readonly links?: Links["Type"]
  /** Wraps the config, as to change it. */
  readonly configuration?: (configuration: Configuration["Type"]) => Configuration["Type"]
  readonly setup?: Partial<Setup["Type"]>
}

/** The real bridge, with its real store, between a chat in memory and a scripted engine. It starts stopped. */
export const makeTestBridge = Effect.fnUntraced(function* (options: TestBridgeOptions = {}) {
  const root = yield* scratchFolder
  const scope = yield* Effect.scope
  const folder = join(root, "config")
  const project = join(root, "app")
  yield* Effect.promise(() => Promise.all([mkdir(folder), mkdir(project)]))
  const chat = yield* makeMemoryChat(options.memory)
  const agent = scriptedEngine("scripted", options.scripted)
  const engines = [agent.engine, ...(options.engines ?? [])]
  const defaults = {
    transport: "local",
    default_engine: agent.engine.id,
    default_project: "app",
    projects: { app: { path: project } },
    transports: { local: merged(AS_ON_TELEGRAM, { files: { enabled: false }, ...options.chat }) },
    watchdog: { prespawn_ram_block_mb: 0 },
  }
  const table = merged(defaults, (typeof options.config === "function" ? options.config(root) : options.config) ?? {})
  const setup = { version: "0.0.0", engines, directory: root, env: process.env, finalNotify: true, ...options.setup }
  const ownCache = ConfigProvider.fromJson({ XDG_CACHE_HOME: join(root, "cache") })
  const layerCache = Layer.setConfigProvider(ConfigProvider.orElse(ownCache, ConfigProvider.fromEnv))
  const configPath = join(folder, "untether.toml")
  const configText = options.configFile?.(root)
  if (configText !== undefined) yield* Effect.promise(() => writeFile(configPath, configText))
  const layerConfig =
    configText === undefined
      ? Configuration.fromTable(table, { engines, folder })
      : Configuration.fromFile(configPath, { engines })
  const outside = Layer.mergeAll(
    Layer.succeed(Transport, options.transport?.(chat.transport) ?? chat.transport),
    Layer.succeed(Setup, setup),
    options.outlives
      ? Layer.succeed(Machine, (options.machine ?? identity)(yield* Effect.provide(lastingMachine(setup), layerCache)))
      : Layer.empty,
    options.links ? Layer.succeed(Links, options.links) : Layer.empty,
    layerCache,
  )

  const start = Effect.gen(function* () {
    const own = yield* Scope.fork(scope, ExecutionStrategy.sequential)
    const loaded = Context.get(yield* Layer.buildWithScope(layerConfig, own), Configuration)
    const configuration = Layer.succeed(Configuration, options.configuration?.(loaded) ?? loaded)
    const bridge = yield* Scope.extend(Effect.provide(startBot(options), Layer.merge(outside, configuration)), own)
    return {
      ...bridge,
      /** Runs an effect with the bridge's services. */
      use: Effect.provide(bridge.services),
      /** Ends it with no draining, as a crash does. */
      crash: Scope.close(own, Exit.void),
    }
  })

  const replyTo = (sent: ChatMessage, wanted: RegExp) =>
    chat.waitFor((message) => message.replyTo === sent.id && wanted.test(message.text))
  const send = (wanted: RegExp) => (text: string, where?: SayOptions) =>
    Effect.flatMap(chat.say(text, where), (sent) => replyTo(sent, wanted))

  return {
    ...{ root, folder, configPath, project, chat, agent, start, replyTo },
    /** Sends a prompt, and waits for its run's last message. */
    ask: send(FINAL),
    /** Sends a command, and waits for its reply. */
    command: send(/(?:)/),
    /** Waits for a message with this button. */
    offers: (label: RegExp) => chat.waitFor(({ buttons }) => buttons.flat().some((button) => label.test(button.label))),
  }
})

/** A test bridge that is running. */
export const startTestBridge = Effect.fnUntraced(function* (options?: TestBridgeOptions) {
  const world = yield* makeTestBridge(options)
  return { ...world, bridge: yield* world.start }
})
