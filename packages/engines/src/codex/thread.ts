import type { EngineError, SessionOptions, Settings } from "@untether/core"
import { Effect } from "effect"
import type { UserConfig } from "./config.ts"
import { locked } from "./failures.ts"
import { guardSettings } from "./guard.ts"
import { subagentsOf } from "./items.ts"
import { loadingSandbox, needsGuard } from "./levels.ts"
import { type Config, Loaded, type ThreadNotice, Unsubscribed } from "./schema.ts"
import type { Listener, Server } from "./server.ts"

export interface Surroundings {
  readonly server: Server
  readonly guarded: ReadonlyArray<string>
  /** What the server was started with. */
  readonly args: ReadonlyArray<string>
  readonly userConfig: (cwd: string) => Effect.Effect<UserConfig, EngineError>
}

/** A loaded thread, with what it runs on when nothing is chosen. */
export interface Held {
  readonly id: string
  readonly model: string
  readonly reasoning: string | undefined
  readonly config: Config
  /** Commands that name a guarded folder are refused. It is settled when the thread is loaded. */
  readonly hasGuard: boolean
}

/** Loads and releases a session's thread. While it is loaded, no terminal can continue it. */
export const makeThread = Effect.fnUntraced(function* (
  { server, guarded, args, userConfig }: Surroundings,
  { cwd, resume, fork }: SessionOptions,
  session: Listener,
) {
  const closed = yield* Effect.makeLatch()
  const heard = new Set<string>()
  let threadId = fork ? undefined : resume
  let held: Held | undefined

  const hear = (id: string) => {
    if (server.listeners.has(id)) return
    server.listeners.set(id, listener)
    heard.add(id)
  }
  const follow = ({ method, params }: ThreadNotice) => {
    if (method === "item/started" || method === "item/completed") subagentsOf(params.item).forEach(hear)
    if (method === "thread/closed" && params.threadId === threadId) closed.unsafeOpen()
  }
  const listener: Listener = {
    onRequest: session.onRequest,
    onNotice: (notice) =>
      Effect.suspend(() => {
        follow(notice)
        return session.onNotice(notice)
      }),
  }
  const forget = Effect.sync(() => {
    for (const id of heard) server.listeners.delete(id)
    heard.clear()
    held = undefined
  })

  const load = Effect.fnUntraced(function* (chosen: Settings) {
    if (held) return held
    const { config, overrides } = yield* userConfig(cwd)
    // Where every command asks, a person may still approve one that the guard would refuse.
    const guard = needsGuard(chosen) ? yield* guardSettings(server, guarded, cwd, { args, overrides }) : undefined
    if (threadId && server.listeners.has(threadId)) return yield* locked()
    if (threadId) hear(threadId)
    const settings = {
      cwd,
      // Naming the provider makes Codex report its default model, not the one that the thread last had.
      modelProvider: config.model_provider ?? "openai",
      sandbox: loadingSandbox(config),
      config: { ...overrides, ...guard },
    }
    const from = threadId ?? resume
    const method = threadId ? "thread/resume" : resume ? "thread/fork" : "thread/start"
    const params = from ? { ...settings, threadId: from, excludeTurns: true } : settings
    const { thread, model, reasoningEffort } = yield* Effect.tapError(
      server.request(method, params, Loaded),
      () => forget,
    )
    threadId = thread.id
    hear(threadId)
    held = {
      id: threadId,
      model,
      reasoning: reasoningEffort,
      config,
      hasGuard: guarded.length === 0 || guard !== undefined,
    }
    return held
  })

  const unsubscribe = (id: string) =>
    Effect.flatMap(server.request("thread/unsubscribe", { threadId: id }, Unsubscribed), ({ status }) =>
      // Until it has closed, it cannot be resumed.
      id === threadId && status === "unsubscribed" ? closed.await : Effect.void,
    )

  /** Also ends whatever commands the thread still has. */
  const release = closed.close.pipe(
    Effect.zipRight(Effect.suspend(() => Effect.forEach([...heard].reverse(), unsubscribe))),
    Effect.interruptible,
    Effect.timeout("10 seconds"),
    Effect.ignore,
    Effect.zipRight(forget),
  )

  return { load, release }
})
