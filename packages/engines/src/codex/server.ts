import {
  EngineError,
  engineError,
  type Host,
  makeDecoder,
  makePeer,
  type Peer,
  type RpcCall,
  type RpcId,
} from "@untether/core"
import { Deferred, Effect, Option, RcMap, Schema } from "effect"
import { makeGate, type Verdict } from "../gate.ts"
import { onceItWorks } from "../once.ts"
import { explainError } from "./failures.ts"
import { hookLaunch } from "./hook.ts"
import {
  AccountNotice,
  AnyHookCall,
  Executed,
  Greeting,
  type RateLimits,
  ServerRequest,
  ThreadNotice,
} from "./schema.ts"
import { cannotSandbox, NO_SANDBOX } from "./unconfined.ts"
import { type Limits, mergeLimits, quotaOf } from "./usage.ts"

/** Handles one thread's messages. They are read in order, so a handler must not wait for a response from Codex. */
export interface Listener {
  readonly onNotice: (notice: ThreadNotice) => Effect.Effect<void>
  readonly onRequest: (id: RpcId, request: ServerRequest) => Effect.Effect<void>
  /** This one may wait for a person. */
  readonly onHook: (call: AnyHookCall) => Effect.Effect<Verdict>
}

const Notice = Schema.Union(ThreadNotice, AccountNotice)

const UNKNOWN_THREAD = "untether does not know this session yet, so this was not run. Try again."

export const HELLO = {
  clientInfo: { name: "untether", version: "1" },
  capabilities: {
    // Plan mode and ending a command are experimental.
    experimentalApi: true,
    optOutNotificationMethods: ["item/commandExecution/outputDelta", "turn/diff/updated"],
  },
}

/** One `codex app-server`, which runs the threads of many directories at once. */
const startServer = Effect.fnUntraced(function* (host: Host, args: ReadonlyArray<string>) {
  const listeners = new Map<string, Listener>()
  const decodeNotice = makeDecoder(Notice, "Codex")
  const decodeRequest = makeDecoder(ServerRequest, "Codex")
  const loginEnded = yield* Deferred.make<void, EngineError>()
  let limits: Limits = {}
  /** By thread, until a turn can show them. Those of no thread are under `undefined`. */
  const warnings = new Map<string | undefined, Set<string>>()
  let retired = false

  const learnLimits = (news: RateLimits) => {
    limits = mergeLimits(limits, news)
    return limits
  }

  const onNotice = (notice: typeof Notice.Type) => {
    switch (notice.method) {
      case "account/rateLimits/updated":
        return Effect.sync(() => void learnLimits(notice.params))
      case "warning": {
        const { threadId, message } = notice.params
        return Effect.sync(
          () => void warnings.set(threadId, (warnings.get(threadId) ?? new Set<string>()).add(message)),
        )
      }
      case "account/login/completed": {
        const message = `Signing in to Codex failed: ${notice.params.error ?? "no reason was given"}`
        return notice.params.success
          ? Deferred.succeed(loginEnded, undefined)
          : Deferred.fail(loginEnded, new EngineError({ kind: "login", message }))
      }
      default:
        return listeners.get(notice.params.threadId)?.onNotice(notice) ?? Effect.void
    }
  }
  const onCall = ({ id, ...call }: RpcCall, peer: Peer): Effect.Effect<void> => {
    if (id === undefined)
      return Effect.flatMap(decodeNotice(call), Option.match({ onNone: () => Effect.void, onSome: onNotice }))
    return Effect.flatMap(
      Effect.map(decodeRequest(call), Option.getOrUndefined),
      (request) => (request && listeners.get(request.params.threadId)?.onRequest(id, request)) ?? peer.reject(id),
    )
  }

  const hook = hookLaunch(
    yield* makeGate(
      AnyHookCall,
      (call) => listeners.get(call.session_id)?.onHook(call) ?? Effect.succeed(UNKNOWN_THREAD),
    ),
  )
  const child = yield* host.spawn({
    command: "codex",
    args: [...hook.args, ...args],
    env: hook.env,
    cwd: host.home,
    stop: "close-input",
  })
  const peer = yield* makePeer("Codex", child, onCall)
  const { userAgent } = yield* Effect.mapError(peer.request("initialize", HELLO, Greeting), explainError)
  yield* peer.notify("initialized")
  const request = <A, I>(method: string, params: unknown, result: Schema.Schema<A, I>) =>
    Effect.mapError(peer.request(method, params, result), explainError)
  const probe = { command: ["true"], cwd: "/", sandboxPolicy: { type: "readOnly" } }

  return {
    /** Fails on Linux without user namespaces. */
    checkSandbox: yield* request("command/exec", probe, Executed).pipe(
      Effect.filterOrFail(({ exitCode }) => exitCode === 0),
      Effect.mapError(() => engineError(cannotSandbox(NO_SANDBOX))),
      Effect.asVoid,
      Effect.uninterruptible,
      onceItWorks,
    ),
    version: /\/(\S+)/.exec(userAgent)?.[1],
    listeners,
    request,
    /** A request whose result says nothing. */
    command: (method: string, params: unknown) => request(method, params, Schema.Unknown),
    respond: peer.respond,
    closed: peer.closed,
    quota: () => quotaOf(limits),
    learnLimits,
    /** The thread's warnings that have not been taken yet, and any that concern all threads. */
    takeWarnings: (threadId: string | undefined): ReadonlyArray<string> =>
      [undefined, threadId].flatMap((key) => {
        const waiting = [...(warnings.get(key) ?? [])]
        warnings.delete(key)
        return waiting
      }),
    loginEnded: Effect.raceFirst(loginEnded, Effect.flip(peer.closed)),
    usable: Effect.map(child.running, (running) => running && !retired),
    /** Later sessions get a new process. This one read the login at its start. */
    retire: Effect.sync(() => {
      retired = true
    }),
  }
})
export type Server = Effect.Effect.Success<ReturnType<typeof startServer>>

/** Shares one server among all who hold it: started at first use, and replaced once it is of no more use. */
export const shareServer = Effect.fnUntraced(function* (host: Host, args: ReadonlyArray<string>) {
  const servers = yield* RcMap.make({
    lookup: (_generation: number) => startServer(host, args),
    idleTimeToLive: "1 minute",
  })
  const oneAtATime = yield* Effect.makeSemaphore(1)
  let generation = 0
  let latest: Server | undefined

  const replace = Effect.sync(() => {
    generation++
    latest = undefined
  })
  return Effect.gen(function* () {
    if (latest && !(yield* latest.usable)) yield* replace
    latest = yield* Effect.onError(RcMap.get(servers, generation), () => replace)
    return latest
  }).pipe(oneAtATime.withPermits(1))
})
