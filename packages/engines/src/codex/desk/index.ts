import { type Desk, type DeskHost, makeDecoder, type RpcCall, statIfThere } from "@untether/core"
import { Effect, ExecutionStrategy, Exit, FiberMap, Mailbox, Option, Schema, Scope } from "effect"
import { lenient } from "../../fields.ts"

import { notice, ServerRequest, ThreadNotice } from "../schema.ts"

import { daemonSocket, joinDaemon, loadWs } from "./daemon.ts"
import { type Followed, followThread, Status, Thread, UserMessage } from "./thread.ts"

const LOOK_EVERY = "1 second"
const REST_AFTER = "2 seconds"

const threadId = Schema.String

const asOwnNotice = lenient(
  Schema.Union(
    notice("thread/started", { thread: Thread }),
    notice("thread/status/changed", { threadId, status: Status }),
    notice("item/started", { threadId, item: UserMessage }),
  ),
)

const attendDaemon = Effect.fnUntraced(function* (host: DeskHost) {
  const scope = yield* Effect.scope
  const decodeNotice = makeDecoder(ThreadNotice, "Codex's daemon")
  const decodeRequest = makeDecoder(ServerRequest, "Codex's daemon")
  /** All is handled in order, off the reader, which must stay free to deliver responses. */
  const work = yield* Mailbox.make<Effect.Effect<unknown, unknown>>()
  const resting = yield* FiberMap.make<string>()
  const threads = new Map<string, Followed & { readonly scope: Scope.CloseableScope }>()
  /** For a subagent's thread, the one that it works for. Others that are not a terminal's lead nowhere. */
  const parents = new Map<string, string | undefined>()
  const ownerOf = (id: string | undefined): Followed | undefined =>
    id === undefined ? undefined : (threads.get(id) ?? ownerOf(parents.get(id)))

  const peer = yield* joinDaemon(host, (call) => Effect.asVoid(work.offer(Effect.suspend(() => onCall(call)))))

  const meet = Effect.fnUntraced(function* (thread: Thread) {
    if (threads.has(thread.id) || thread.status.type === "notLoaded") return
    // Titles are made in ephemeral threads.
    if (thread.ephemeral || thread.parentThreadId !== undefined)
      return void parents.set(thread.id, thread.parentThreadId)
    const own = yield* Scope.fork(scope, ExecutionStrategy.sequential)
    threads.set(thread.id, { ...(yield* Scope.extend(followThread(host, peer, thread), own)), scope: own })
  })

  const lookUp = (id: string) =>
    Effect.flatMap(peer.request("thread/read", { threadId: id }, Schema.Struct({ thread: Thread })), ({ thread }) =>
      meet(thread),
    )

  const leave = (id: string) =>
    Effect.suspend(() => {
      const own = threads.get(id)?.scope
      threads.delete(id)
      parents.delete(id)
      return own ? Scope.close(own, Exit.void) : Effect.void
    })

  const onStatus = Effect.fnUntraced(function* (id: string, status: typeof Status.Type) {
    yield* FiberMap.remove(resting, id)
    if (status.type === "notLoaded") return yield* leave(id)
    if (!threads.has(id) && !parents.has(id)) yield* lookUp(id)
    const thread = threads.get(id)
    if (!thread) return
    yield* thread.onStatus(status)
    if (status.type !== "active") yield* FiberMap.run(resting, id, Effect.delay(work.offer(thread.rest), REST_AFTER))
  })

  const onCall: (call: RpcCall) => Effect.Effect<unknown, unknown> = Effect.fnUntraced(function* ({ id, ...call }) {
    if (id !== undefined) {
      const request = Option.getOrUndefined(yield* decodeRequest(call))
      return yield* (request && ownerOf(request.params.threadId)?.onRequest(id, request)) ?? Effect.void
    }
    const own = asOwnNotice(call)
    if (own?.method === "thread/started") return yield* meet(own.params.thread)
    if (own?.method === "thread/status/changed") return yield* onStatus(own.params.threadId, own.params.status)
    if (own) return threads.get(own.params.threadId)?.onPrompt(own.params.item)
    const usual = Option.getOrUndefined(yield* decodeNotice(call))
    if (usual?.method === "thread/closed") return yield* leave(usual.params.threadId)
    yield* (usual && ownerOf(usual.params.threadId)?.onNotice(usual)) ?? Effect.void
  })

  const loaded = yield* peer.request("thread/loaded/list", {}, Schema.Struct({ data: Schema.Array(threadId) }))
  yield* work.offerAll(loaded.data.map(lookUp))
  yield* host.noteShortfall(undefined)
  const working = Effect.flatMap(work.take, (next) => Effect.catchAllCause(next, Effect.logWarning))
  yield* Effect.raceFirst(Effect.forever(working), peer.closed)
}, Effect.scoped)

export const serve: Desk["serve"] = (host) =>
  Effect.whenEffect(attendDaemon(host), Effect.map(statIfThere(daemonSocket(host)), Boolean)).pipe(
    Effect.catchAll((error) =>
      // A daemon that has ended leaves its socket behind.
      error._tag === "UnknownException" ? Effect.void : host.noteShortfall(`its daemon refused: ${error.message}`),
    ),
    Effect.zipRight(Effect.sleep(LOOK_EVERY)),
    Effect.forever,
    // Loaded now, as an upgrade may have replaced it by the time that a daemon starts.
    (following) => Effect.zipRight(loadWs, following),
  )
