import {
  type Approval,
  answerAsText,
  boundsOf,
  concernOf,
  type DriverSession,
  explained,
  isSubagents,
  makeOpenRequests,
  makeTurns,
  makeWriteGate,
  type Prompt,
  Reply,
  type RpcId,
  type RunEvent,
  type SessionOptions,
  type Settings,
  toAsk,
} from "@untether/core"
import { Effect, Fiber, FiberSet } from "effect"
import { denialMessage, denialOf } from "../denial.ts"
import { DECLINED, unaskable } from "../elicitation.ts"
import type { Verdict } from "../gate.ts"
import { sandboxBriefing } from "../sandbox/briefing.ts"
import { commandIn, commands, inputOf } from "./commands.ts"
import type { ThreadContext } from "./context.ts"
import { guardKindOf } from "./guard.ts"
import { approvalsOf } from "./hook.ts"
import { needsSandbox, turnPolicy } from "./levels.ts"
import { withPrelude } from "./prelude.ts"
import { parseRequest, requestId } from "./requests.ts"
import { type AnyHookCall, type ServerRequest, Terminals, type ThreadNotice } from "./schema.ts"
import { type LoadedThread, makeThread } from "./thread.ts"
import { answered, events, initial, translate } from "./translate.ts"
import { STILL_LOADED, unconfinedWarning } from "./unconfined.ts"

const BRIEFING = sandboxBriefing('`sandbox_permissions: "require_escalated"`')

export const openSession = Effect.fnUntraced(function* (context: ThreadContext, options: SessionOptions) {
  const { server, host } = context
  const { cwd } = options
  const turns = yield* makeTurns("codex")
  const background = yield* FiberSet.make()
  const exclusively = (yield* Effect.makeSemaphore(1)).withPermits(1)
  /** Closed from when a turn is asked for until it has begun, or has failed to. */
  const turnStarted = yield* Effect.makeLatch(true)
  const idle = yield* Effect.makeLatch(true)
  const requests = makeOpenRequests("codex", turns)
  /** Calls that a person let through at the gate, which Codex may go on to ask about itself. */
  const approved = new Set<string>()
  let loaded: LoadedThread | undefined
  let settings = options.settings
  let state = initial
  let warnings = 0

  const inBackground = <A, E>(effect: Effect.Effect<A, E>) => FiberSet.run(background, Effect.interruptible(effect))
  const isBusy = () => state.commands.size + state.subagents.size > 0
  const isAtRest = () => !state.turn && !isBusy()

  /** Codex does not say whether an approved command will leave its sandbox, so each is shown as leaving. */
  const marked = (approval: Approval): Approval =>
    settings.level === "sandbox" && approval.access === "command" ? { ...approval, unsandboxed: true } : approval

  const judgeAgain = (approval: Approval) => Effect.suspend(() => toAsk(approval, boundsOf(host, cwd, settings)))

  const onRequest = Effect.fnUntraced(function* (id: RpcId, call: ServerRequest) {
    const parsed = parseRequest(call, state, loaded?.config ?? {})
    if (!parsed) {
      if ("serverName" in call.params)
        yield* turns.emit([events.finish(requestId(id), unaskable(call.params.serverName))])
      return yield* server.respond(id, DECLINED)
    }
    const { request, result } = parsed
    const answer = (reply: Reply = Reply.Deny({})) => server.respond(id, result(reply))
    if (request.kind !== "approval") return yield* requests.raise(requestId(id), request, answer)
    const again = request.access !== "other" && "itemId" in call.params && approved.delete(call.params.itemId ?? "")
    // Codex does not ask about what the sandbox allows, so a request from a sandboxed turn is always shown.
    const judge = loaded?.confined && needsSandbox(settings) ? explained : toAsk
    const toShow = again ? undefined : yield* judge(marked(request), boundsOf(host, cwd, settings))
    // A decline takes no reason, so that is steered in first, and is there when the model is next called.
    const decide = (reply?: Reply) =>
      Effect.zipRight(
        reply?._tag === "Deny" && !request.subagent
          ? steer({ text: denialMessage(reply), literal: true })
          : Effect.void,
        answer(reply),
      )
    yield* toShow ? requests.raise(requestId(id), toShow, decide, judgeAgain(toShow)) : answer(Reply.Approve({}))
  })

  /** What is typed into a command that is still running passes no hook. */
  const writes = makeWriteGate(
    (chosen): Effect.Effect<boolean> =>
      inBackground(exclusively(thread.load(chosen))).pipe(
        Effect.flatMap(Fiber.join),
        Effect.match({ onSuccess: ({ gated }) => gated && !isBusy(), onFailure: () => false }),
      ),
  )

  const onHook = Effect.fnUntraced(function* (call: AnyHookCall): Effect.fn.Return<Verdict> {
    const stopped = yield* writes.pass
    if (stopped !== undefined || !("tool_input" in call)) return stopped
    const bounds = boundsOf(host, cwd, settings)
    for (const approval of approvalsOf(call, host.home)) {
      const inside = approval.access === "command" && settings.level === "sandbox" ? { unsandboxed: false } : {}
      if ((yield* concernOf({ ...approval, ...inside }, bounds)) === undefined) continue
      const request = { ...(yield* explained(marked(approval), bounds)), subagent: call.session_id !== state.threadId }
      const refusal = denialOf(yield* requests.ask(request, judgeAgain(request)))
      if (refusal !== undefined) return refusal
      approved.add(call.tool_use_id)
    }
    return { text: settings.level === "sandbox" || loaded?.forSandbox ? withPrelude(call) : undefined }
  })

  const afterTurn = Effect.fnUntraced(function* (end: Extract<RunEvent, { _tag: "Completed" }>) {
    if (end.failure?.kind === "login") yield* server.retire
    // A subagent can outlast the turn, and its request must be raised again.
    const again = end.outcome === "cancelled" ? [] : requests.raiseAgain(isSubagents)
    yield* turns.emit([end, ...again])
    yield* idle.open
  })

  const onStarted: Effect.Effect<void> = Effect.gen(function* () {
    const unconfinedReason =
      needsSandbox(settings) && loaded && !loaded.confined && (loaded.unconfinedReason ?? STILL_LOADED)
    if (unconfinedReason)
      yield* turns.emit([events.finish("asks-instead", { kind: "warning", text: unconfinedWarning(unconfinedReason) })])
    yield* Effect.zipRight(idle.close, turnStarted.open)
  })

  const onNotice = Effect.fnUntraced(function* (notice: ThreadNotice) {
    if (notice.method === "serverRequest/resolved") return yield* requests.withdraw(requestId(notice.params.requestId))
    const wasAtRest = isAtRest()
    const wasInTurn = state.turn !== undefined
    const [next, emitted] = translate(state, notice, server.quota())
    state = next
    for (const text of wasInTurn ? server.takeWarnings(state.threadId) : [])
      yield* turns.emit([events.finish(`warning-${++warnings}`, { kind: "warning", text: `Codex: ${text}` })])
    for (const event of emitted) {
      yield* event._tag === "Completed" ? afterTurn(event) : turns.emit([event])
      if (event._tag === "Started") yield* onStarted
    }
    if (isAtRest() && !wasAtRest) yield* inBackground(releaseAtRest)
  })

  const thread = yield* makeThread(context, options, {
    onNotice: turns.guard(onNotice),
    onRequest: turns.guard(onRequest),
    onHook,
  })
  const releaseAtRest: Effect.Effect<unknown> = exclusively(Effect.when(thread.release, isAtRest))

  const startTurn = Effect.fnUntraced(function* (prompt: Prompt, chosen: Settings) {
    loaded = yield* thread.load(chosen)
    approved.clear()
    const model = chosen.model ?? loaded.model
    settings = chosen
    state = { ...state, threadId: loaded.id, model }
    if (commandIn(prompt) === "compact") return yield* server.command("thread/compact/start", { threadId: loaded.id })
    const { mode, ...policy } = turnPolicy(chosen, loaded, cwd)
    const { reasoning = loaded.reasoning } = chosen
    const instructions = [chosen.instructions, chosen.level === "sandbox" && BRIEFING].filter(Boolean).join("\n\n")
    yield* server.command("turn/start", {
      threadId: loaded.id,
      input: yield* inputOf(server, cwd, prompt),
      ...policy,
      collaborationMode: { mode, settings: { model, reasoning_effort: reasoning ?? null } },
      additionalContext: instructions ? { untether: { kind: "application", value: instructions } } : undefined,
    })
    yield* thread.restrictBetweenTurns
  })

  // In the background, so that a caller who leaves halfway leaves a turn that can be stopped.
  const send = (prompt: Prompt, chosen: Settings) =>
    turnStarted.close.pipe(
      Effect.zipRight(
        startTurn(prompt, chosen).pipe(
          Effect.zipRight(turnStarted.await),
          exclusively,
          Effect.tapError(() => Effect.zipRight(turnStarted.open, inBackground(releaseAtRest))),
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
    yield* turnStarted.await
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
    yield* turnStarted.await
    const { threadId, turn, subagents } = state
    const older = [...state.commands].flatMap(([id, turnId]) => (turnId === turn?.id ? [] : [id]))
    for (const [threadId, turnId] of subagents)
      yield* Effect.ignore(server.command("turn/interrupt", { threadId, turnId }))
    if (!turn || state.turn?.id !== turn.id) return
    yield* server.command("turn/interrupt", { threadId, turnId: turn.id })
    yield* idle.await
    if (older.length > 0) yield* endCommandsBut(threadId, older)
  }).pipe(exclusively, Effect.ignore)

  /** Codex does not wait on a question that came as a message, so its answer is steered in. */
  const answerBySteering = (id: string, reply: Reply) =>
    turns.settle(id, reply, (request) => {
      state = answered(state, id)
      return steer({ text: answerAsText(request, reply), literal: true })
    })

  yield* server.closed.pipe(
    Effect.tap(() => {
      state = initial
    }),
    Effect.flatMap(turns.end),
    Effect.zipRight(Effect.all([turnStarted.open, idle.open])),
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
    holdWrites: writes.holdWrites,
    unprompted: turns.unprompted,
    respond: (id, reply) => Effect.suspend(() => (requests.has(id) ? requests.respond : answerBySteering)(id, reply)),
    // Codex fixes a turn's sandbox and policy at its start. Only `full` can be had by answering its requests.
    setLevel: (wanted) =>
      Effect.suspend(() => {
        if (wanted.level !== "full" || settings.level === "plan") return Effect.succeed(false)
        settings = { ...settings, ...wanted }
        return Effect.as(requests.reconsider, true)
      }),
    steer,
    interrupt: Effect.asVoid(inBackground(stop)),
    reusable: (wanted) => {
      const loadedAhead = !options.resume && state.threadId === undefined
      return loadedAhead && guardKindOf(wanted) !== guardKindOf(options.settings)
        ? Effect.succeed(false)
        : server.usable
    },
    busy: Effect.sync(isBusy),
    commands: commands(server, cwd),
  } satisfies DriverSession
})
