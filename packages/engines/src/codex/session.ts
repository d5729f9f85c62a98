import {
  type DriverSession,
  makeTurns,
  type Prompt,
  passesUnasked,
  Reply,
  type RpcId,
  type RunEvent,
  type SessionOptions,
  type Settings,
} from "@untether/core"
import { Effect, Fiber, FiberSet } from "effect"
import { commandIn, commands, inputOf } from "./commands.ts"
import { needsGuard, turnPolicy } from "./levels.ts"
import { type Asked, answerInWords, askedBy } from "./requests.ts"
import { type ServerRequest, Terminals, type ThreadNotice } from "./schema.ts"
import { makeThread, type Surroundings } from "./thread.ts"
import { answered, events, initial, translate } from "./translate.ts"

const requestId = (id: RpcId) => `request-${id}`

export const openSession = Effect.fnUntraced(function* (surroundings: Surroundings, options: SessionOptions) {
  const { server, guarded } = surroundings
  const { cwd } = options
  const turns = yield* makeTurns("codex")
  const background = yield* FiberSet.make()
  const exclusively = (yield* Effect.makeSemaphore(1)).withPermits(1)
  /** Closed from when a turn is asked for until it has begun, or has failed to. */
  const underWay = yield* Effect.makeLatch(true)
  const idle = yield* Effect.makeLatch(true)
  const open = new Map<string, Asked & { readonly id: RpcId }>()
  let settings = options.settings
  let state = initial

  const inBackground = <A, E>(effect: Effect.Effect<A, E>) => FiberSet.run(background, Effect.interruptible(effect))
  const isBusy = () => state.commands.size + state.subagents.size > 0
  const isAtRest = () => !state.turn && !isBusy()

  const onRequest = Effect.fnUntraced(function* (id: RpcId, call: ServerRequest) {
    const asked = askedBy(call, state, cwd)
    const { request } = asked
    if (request.kind === "approval" && (yield* passesUnasked(request, { ...settings, cwd, guarded })))
      return yield* server.respond(id, asked.result(Reply.Approve({})))
    open.set(requestId(id), { ...asked, id })
    yield* turns.emit([events.begin(requestId(id), request)])
  })

  const lapse = (id: string) => {
    const request = open.get(id)?.request
    open.delete(id)
    return turns.emit(request ? [events.finish(id, request, false)] : [])
  }

  const afterTurn = Effect.fnUntraced(function* (end: Extract<RunEvent, { _tag: "Completed" }>) {
    if (end.failure?.kind === "login") yield* server.retire
    // A subagent can outlast the turn, and its request must be put again.
    const late = [...open].filter(([, { request }]) => request.kind === "approval" && request.subagent)
    const again = end.outcome === "cancelled" ? [] : late.map(([id, { request }]) => events.begin(id, request))
    yield* turns.emit([end, ...again])
    yield* idle.open
  })

  const onNotice = Effect.fnUntraced(function* (notice: ThreadNotice) {
    if (notice.method === "serverRequest/resolved") return yield* lapse(requestId(notice.params.requestId))
    const wasAtRest = isAtRest()
    const [next, emitted] = translate(state, notice, server.quota())
    state = next
    const [first] = emitted
    yield* first?._tag === "Completed" ? afterTurn(first) : turns.emit(emitted)
    if (first?._tag === "Started") yield* Effect.zipRight(idle.close, underWay.open)
    if (isAtRest() && !wasAtRest) yield* inBackground(releaseAtRest)
  })

  const thread = yield* makeThread(surroundings, options, {
    onNotice: turns.guard(onNotice),
    onRequest: turns.guard(onRequest),
  })
  const releaseAtRest: Effect.Effect<unknown> = exclusively(Effect.when(thread.release, isAtRest))

  const startTurn = Effect.fnUntraced(function* (prompt: Prompt, chosen: Settings) {
    const held = yield* thread.load(chosen)
    const model = chosen.model ?? held.model
    settings = chosen
    state = { ...state, threadId: held.id, model }
    if (commandIn(prompt) === "compact") return yield* server.command("thread/compact/start", { threadId: held.id })
    const { mode, ...policy } = turnPolicy(chosen, held, cwd)
    const { instructions, reasoning = held.reasoning } = chosen
    yield* server.command("turn/start", {
      threadId: held.id,
      input: yield* inputOf(server, cwd, prompt),
      ...policy,
      collaborationMode: { mode, settings: { model, reasoning_effort: reasoning ?? null } },
      additionalContext: instructions ? { untether: { kind: "application", value: instructions } } : undefined,
    })
  })

  // In the background, so that a caller who leaves halfway leaves a turn that can be stopped.
  const send = (prompt: Prompt, chosen: Settings) =>
    underWay.close.pipe(
      Effect.zipRight(
        startTurn(prompt, chosen).pipe(
          Effect.zipRight(underWay.await),
          exclusively,
          Effect.tapError(() => Effect.zipRight(underWay.open, inBackground(releaseAtRest))),
          inBackground,
        ),
      ),
      Effect.flatMap(Fiber.join),
    )

  /** Resuming takes as long as starting the turn. A thread with no turn yet is loaded, and would be lost if released. */
  const loadAhead = (chosen: Settings) =>
    Effect.acquireRelease(inBackground(exclusively(Effect.ignore(thread.load(chosen)))), () =>
      inBackground(releaseAtRest),
    ).pipe(
      Effect.when(() => (state.threadId ?? options.resume) !== undefined),
      Effect.asVoid,
    )

  const steer = Effect.fnUntraced(function* (prompt: Prompt) {
    yield* underWay.await
    const { threadId, turn } = state
    if (!turn || commandIn(prompt) === "compact") return false
    const input = yield* inputOf(server, cwd, prompt)
    return yield* Effect.isSuccess(server.command("turn/steer", { threadId, expectedTurnId: turn.id, input }))
  })

  /** An interrupt leaves commands running. Releasing the thread ends them, but older ones may be keeping it. */
  const endCommandsBut = Effect.fnUntraced(function* (threadId: string | undefined, kept: ReadonlyArray<string>) {
    const { data } = yield* server.request("thread/backgroundTerminals/list", { threadId }, Terminals)
    for (const { itemId, processId } of data)
      if (!kept.includes(itemId)) yield* server.command("thread/backgroundTerminals/terminate", { threadId, processId })
  })

  const stop = Effect.gen(function* () {
    yield* underWay.await
    const { threadId, turn, subagents } = state
    const older = [...state.commands].flatMap(([id, turnId]) => (turnId === turn?.id ? [] : [id]))
    for (const [threadId, turnId] of subagents)
      yield* Effect.ignore(server.command("turn/interrupt", { threadId, turnId }))
    if (!turn || state.turn?.id !== turn.id) return
    yield* server.command("turn/interrupt", { threadId, turnId: turn.id })
    yield* idle.await
    if (older.length > 0) yield* endCommandsBut(threadId, older)
  }).pipe(exclusively, Effect.ignore)

  const respond = (id: string, reply: Reply) =>
    turns.settle(id, reply, (request) => {
      const asked = open.get(id)
      open.delete(id)
      if (asked) return server.respond(asked.id, asked.result(reply))
      state = answered(state, id)
      return steer({ text: answerInWords(request, reply), literal: true })
    })

  yield* server.closed.pipe(
    Effect.tap(() => {
      state = initial
    }),
    Effect.flatMap(turns.end),
    Effect.zipRight(Effect.all([underWay.open, idle.open])),
    inBackground,
  )
  yield* Effect.addFinalizer(() =>
    Effect.interruptible(stop).pipe(Effect.timeoutOption("2 seconds"), Effect.zipRight(thread.release)),
  )
  // A new thread is neither listed nor stored before its first turn.
  if (!options.resume) yield* thread.load(settings)

  return {
    run: (prompt, chosen = options.settings) => turns.run(send(prompt, chosen)),
    expect: loadAhead,
    unprompted: turns.unprompted,
    respond,
    steer,
    interrupt: Effect.asVoid(inBackground(stop)),
    reusable: (wanted) => {
      const loadedAhead = !options.resume && state.threadId === undefined
      return loadedAhead && needsGuard(wanted) !== needsGuard(options.settings) ? Effect.succeed(false) : server.usable
    },
    busy: Effect.sync(isBusy),
    commands: commands(server, cwd),
  } satisfies DriverSession
})
