import { engineError, entriesOf, removeStalePlaceholders, type SessionOptions, type Settings } from "@untether/core"
import { Effect } from "effect"
import type { ThreadContext } from "./context.ts"
import { locked } from "./failures.ts"
import { guardFor } from "./guard.ts"
import { subagentsOf } from "./items.ts"
import { loadingParams } from "./levels.ts"
import { LOADING_PROFILE, PROXY_FEATURE } from "./sandbox.ts"
import { type Config, Features, Loaded, type ThreadNotice, Unsubscribed } from "./schema.ts"
import type { Listener } from "./server.ts"
import { cannotSandbox, NO_HOOK, STILL_LOADED, TOO_OLD } from "./unconfined.ts"

/** A loaded thread, with what it runs on when nothing is chosen. */
export interface LoadedThread {
  readonly id: string
  readonly model: string
  readonly reasoning: string | undefined
  readonly config: Config
  /** The thread has our hook and sandbox profiles. This is fixed when it is loaded. */
  readonly confined: boolean
  readonly hooked: boolean
  readonly gated: boolean
  /** Its profiles are those of the `sandbox` level, which hide more. */
  readonly forSandbox: boolean
  /** Why the thread is not confined, if its level needed that. */
  readonly unconfinedReason: string | undefined
}

/** Set as soon as a turn has begun, in case we crash. It also makes a turn that Codex starts by itself ask about everything. */
const BETWEEN_TURNS = { permissions: LOADING_PROFILE, approvalPolicy: "untrusted", approvalsReviewer: "user" }
const FOR_A_TERMINAL = { ...BETWEEN_TURNS, permissions: ":workspace", approvalPolicy: "on-request" }

/** Codex makes these while a command runs, as plain empty folders, and leaves them if it is cancelled. */
const PLACEHOLDER_FOLDERS = [".agents", ".aws", ".codex", ".git"]

const absentAmong = (folder: string, names: ReadonlyArray<string>) =>
  Effect.map(entriesOf(folder), (entries) => names.filter((name) => !entries.some((entry) => entry.name === name)))

/** Loads and releases a session's thread. While it is loaded, no terminal can continue it. */
export const makeThread = Effect.fnUntraced(function* (
  context: ThreadContext,
  { cwd, resume, fork }: SessionOptions,
  session: Listener,
) {
  const { server } = context
  const closed = yield* Effect.makeLatch()
  const subscribed = new Set<string>()
  let threadId = fork ? undefined : resume
  let absentFolders: ReadonlyArray<string> = []
  let loaded: LoadedThread | undefined

  const subscribe = (id: string) => {
    if (server.listeners.has(id)) return
    server.listeners.set(id, listener)
    subscribed.add(id)
  }
  const follow = ({ method, params }: ThreadNotice) => {
    if (method === "item/started" || method === "item/completed") subagentsOf(params.item).forEach(subscribe)
    if (method === "thread/closed" && params.threadId === threadId) closed.unsafeOpen()
  }
  const listener: Listener = {
    ...session,
    onNotice: (notice) =>
      Effect.suspend(() => {
        follow(notice)
        return session.onNotice(notice)
      }),
  }
  const forget = Effect.sync(() => {
    for (const id of subscribed) server.listeners.delete(id)
    subscribed.clear()
    loaded = undefined
  })

  const hasProxy = (id: string) =>
    server.request("experimentalFeature/list", { threadId: id, limit: 1000 }, Features).pipe(
      Effect.map(({ data }) => data.some(({ name, enabled }) => name === PROXY_FEATURE && enabled)),
      Effect.orElseSucceed(() => false),
    )

  const loadOnce = Effect.fnUntraced(function* (chosen: Settings) {
    if (loaded) return loaded
    const guard = yield* guardFor(context, cwd, chosen)
    const { config } = guard
    if (threadId && server.listeners.has(threadId)) return yield* locked()
    if (threadId) subscribe(threadId)
    if (guard.confined) absentFolders = yield* absentAmong(cwd, PLACEHOLDER_FOLDERS)
    // Naming a sandbox would replace our profiles.
    const settings = { ...loadingParams(cwd, config, guard.settings), ...(guard.confined && { sandbox: undefined }) }
    const from = threadId ?? resume
    const method = threadId ? "thread/resume" : resume ? "thread/fork" : "thread/start"
    const params = from ? { ...settings, threadId: from, excludeTurns: true } : settings
    const { thread, model, reasoningEffort, activePermissionProfile } = yield* Effect.tapError(
      server.request(method, params, Loaded),
      () => forget,
    )
    threadId = thread.id
    subscribe(threadId)
    // A Codex that knows no profiles would ignore ours, and read everywhere.
    // One that has no proxy would take the `sandbox` profile's loopback for the whole network.
    const forSandbox = chosen.level === "sandbox"
    const ignored =
      guard.confined &&
      (activePermissionProfile?.id !== LOADING_PROFILE || (forSandbox && !(yield* hasProxy(threadId))))
    loaded = {
      id: threadId,
      model,
      reasoning: reasoningEffort,
      config,
      forSandbox,
      hooked: guard.hooked,
      gated: guard.gated,
      confined: guard.confined && !ignored,
      unconfinedReason: ignored ? TOO_OLD : guard.unconfinedReason,
    }
    return loaded
  })

  /** At `sandbox`, another level's profiles will not do, and only the hook keeps allow rules from letting a command out. */
  const load = Effect.fnUntraced(function* (chosen: Settings) {
    const thread = yield* loadOnce(chosen)
    if (chosen.level !== "sandbox") return thread
    if (!thread.hooked) return yield* engineError(cannotSandbox(thread.forSandbox ? NO_HOOK : STILL_LOADED))
    return thread.forSandbox ? thread : { ...thread, confined: false }
  })

  const unsubscribe = (id: string) =>
    Effect.flatMap(server.request("thread/unsubscribe", { threadId: id }, Unsubscribed), ({ status }) =>
      // Until it has closed, it cannot be resumed.
      id === threadId && status === "unsubscribed" ? closed.await : Effect.void,
    )

  /** A terminal cannot resume a thread that was last on a profile of ours. A running turn keeps the one that it has. */
  const leaveProfile = (next: typeof BETWEEN_TURNS) =>
    Effect.ignore(
      Effect.suspend(() =>
        loaded?.confined ? server.command("thread/settings/update", { threadId, ...next }) : Effect.void,
      ),
    )

  /** Also ends whatever commands the thread still has. */
  const release = closed.close.pipe(
    Effect.zipRight(leaveProfile(FOR_A_TERMINAL)),
    Effect.zipRight(Effect.suspend(() => Effect.forEach([...subscribed].reverse(), unsubscribe))),
    Effect.interruptible,
    Effect.timeout("10 seconds"),
    Effect.ignore,
    Effect.zipRight(
      Effect.suspend(() => (loaded?.confined ? removeStalePlaceholders(cwd, absentFolders) : Effect.void)),
    ),
    Effect.zipRight(forget),
  )

  return { load, release, restrictBetweenTurns: leaveProfile(BETWEEN_TURNS) }
})
