import {
  boundsOf,
  type DriverSession,
  type EngineCommand,
  type EngineError,
  engineError,
  eventsOf,
  type Host,
  makeTurns,
  makeWriteGate,
  type Prompt,
  type RpcId,
  type RpcRefusal,
  type SessionOptions,
  type Settings,
  Waitable,
} from "@untether/core"
import { Effect, Either, Schema, Scope, Struct } from "effect"
import { CANCELLED, type Connection, explain } from "./connection.ts"
import { makeControls } from "./controls.ts"
import type { Profile, SideChannel } from "./profile.ts"
import { type Answer, makeRequests } from "./requests.ts"
import { type NewSession, type PermissionRequest, PromptResult, type Update } from "./schema.ts"
import { createSession, restoreSession } from "./stored.ts"
import { earlyStopFailure, makeTranslator, type Translator } from "./translate.ts"

interface Live {
  readonly sessionId: string
  readonly controls: ReturnType<typeof makeControls>
  readonly side: SideChannel | undefined
}

interface Turn {
  readonly live: Live
  readonly translator: Translator
  /** Prompts that await their response: the first, and any that were steered in. */
  unanswered: number
}

const CALL_REPORT_TIMEOUT = "500 millis"
const ZERO_WIDTH_SPACE = "\u200b"

/** Agents read a leading `/`, and some a leading `$`, as a command. None expands an `@file` in a text block. */
const blocksOf = ({ canSendAsIs }: Profile, { text, images = [], literal }: Prompt) => {
  const escaped = /^\s*[/$]/.test(text) && (literal || canSendAsIs?.(text) === false)
  return [
    ...(text ? [{ type: "text", text: escaped ? ZERO_WIDTH_SPACE + text : text }] : []),
    ...images.map((image) => ({ type: "image", ...image })),
  ]
}

/** One conversation over a connection. */
export const openSession = Effect.fnUntraced(function* (
  profile: Profile,
  connection: Connection,
  host: Host,
  { cwd, resume, settings: initialSettings }: SessionOptions,
) {
  const { peer, agent } = connection
  const scope = yield* Effect.scope
  const events = eventsOf(profile.id)
  const turns = yield* makeTurns(profile.id)
  const writes = makeWriteGate(() => Effect.sync(() => profile.gatesWrites?.() === true))
  const requests = makeRequests(profile.id, turns, boundsOf(host, cwd, initialSettings), writes.pass)
  profile.attach?.(requests)
  const background = (work: Effect.Effect<void>) =>
    Effect.asVoid(Effect.forkIn(Effect.interruptible(turns.guard(() => work)()), scope))
  const updates = new Waitable(0)
  let live: Live | undefined
  let turn: Turn | undefined
  let cancelled = false
  let commands: ReadonlyArray<EngineCommand> = []
  let spent = resume === undefined ? 0 : undefined
  let revision: string | undefined

  const onUpdate = (raw: Update) => {
    const update = profile.normalise?.(raw) ?? raw
    if (update.sessionUpdate === "available_commands_update") commands = update.availableCommands
    if (update.sessionUpdate === "usage_update") spent = update.cost?.amount ?? spent
    live?.controls.observe(update)
    return turn
      ? Effect.zipRight(
          turns.emit(turn.translator.translate(update)),
          updates.update((count) => count + 1),
        )
      : Effect.void
  }

  const callReported = (id: string) =>
    updates
      .until(() => !turn || turn.translator.hasCall(id))
      .pipe(Effect.interruptible, Effect.timeoutOption(CALL_REPORT_TIMEOUT), Effect.asVoid)

  const onPermission = (id: RpcId, { toolCall, options }: PermissionRequest) => {
    // Never `allow_always`: what that covers is the agent's to say, and it can outlast the session.
    const answer: Answer = (reply) => {
      const wanted = reply && (reply._tag === "Approve" ? "allow_once" : "reject_once")
      const optionId = options.find(({ kind }) => kind === wanted)?.optionId
      return peer.respond(id, optionId === undefined ? CANCELLED : { outcome: { outcome: "selected", optionId } })
    }
    if (!turn) return answer()
    if (!profile.request) return requests.hold(`request-${id}`, answer)
    return Effect.flatMap(profile.request(turn.translator.mergeCall(toolCall), cwd), (request) =>
      requests.raise(`request-${id}`, request, answer),
    )
  }

  const repeatCancel = Effect.suspend(() =>
    cancelled && turn ? peer.notify("session/cancel", { sessionId: turn.live.sessionId }) : Effect.void,
  )
  const interrupt = Effect.suspend(() => {
    cancelled = true
    requests.stop()
    return Effect.zipRight(repeatCancel, requests.cancelAll)
  })
  const noteRevision = Effect.fnUntraced(function* (sessionId: string) {
    if (profile.revision) revision = yield* profile.revision(sessionId)
  })

  const adopt = Effect.fnUntraced(function* ({ sessionId, ...offer }: typeof NewSession.Type) {
    const report = (...action: Parameters<typeof events.finish>) => turns.emit([events.finish(...action)])
    const side =
      profile.sideChannel &&
      (yield* profile.sideChannel({ sessionId, requests, report, callReported, repeatCancel, guard: turns.guard }))
    const adopted = { sessionId, side, controls: makeControls(profile, peer, sessionId, offer) }
    yield* connection.listen(sessionId, { onUpdate: turns.guard(onUpdate), onPermission: turns.guard(onPermission) })
    live = adopted
    const close = agent.agentCapabilities?.sessionCapabilities?.close
      ? peer.request("session/close", { sessionId }, Schema.Unknown)
      : Effect.void
    yield* Effect.addFinalizer(() =>
      Effect.ignore(Effect.timeout(Effect.interruptible(Effect.zipRight(interrupt, close)), "2 seconds")),
    )
    yield* noteRevision(sessionId)
    return adopted
  }, Scope.extend(scope))

  const complete = Effect.fnUntraced(function* (
    ended: Turn,
    outcome: Either.Either<PromptResult, RpcRefusal | EngineError>,
  ) {
    const { sessionId, side } = ended.live
    const result = Either.getOrUndefined(outcome)
    const extra =
      side && (yield* side.endTurn(!cancelled && (Either.isRight(outcome) || outcome.left._tag !== "EngineError")))
    yield* noteRevision(sessionId)
    turn = undefined
    yield* requests.cancelAll
    const { last, answer, usage } = ended.translator.ending(result)
    yield* turns.emit(last)
    const ending = { answer, usage: { ...usage, ...extra?.usage }, mark: extra?.mark }
    const failure = Either.match(outcome, {
      onLeft: (error) => Struct.pick(explain(error, extra?.status), "kind", "message"),
      onRight: (stop) => earlyStopFailure(profile.title, stop),
    })
    if (cancelled || result?.stopReason === "cancelled") yield* turns.emit([events.cancelled(ending)])
    else yield* turns.emit([failure ? events.failed(failure, ending) : events.done(ending)])
  })

  const send = (into: Turn, prompt: Prompt) => {
    into.unanswered++
    const params = { sessionId: into.live.sessionId, prompt: blocksOf(profile, prompt) }
    // A cancel that comes before this fiber starts would reach the agent ahead of the prompt.
    const response = Effect.suspend(() =>
      cancelled ? Effect.succeed({ stopReason: "cancelled" }) : peer.request("session/prompt", params, PromptResult),
    )
    return response.pipe(
      Effect.either,
      Effect.flatMap((outcome) => (--into.unanswered > 0 ? Effect.void : complete(into, outcome))),
      background,
    )
  }

  const start = Effect.fnUntraced(function* (prompt: Prompt, settings: Settings) {
    cancelled = false
    requests.beginTurn(settings)
    if (prompt.images?.length && !agent.agentCapabilities?.promptCapabilities?.image)
      return yield* engineError(`${profile.title} cannot read images. Send text, or use another engine.`)
    const session = live ?? (yield* Effect.flatMap(createSession(connection, cwd), adopt))
    yield* session.controls.apply(settings)
    const text = profile.warning && settings.level !== "full" ? yield* profile.warning(requests.bounds()) : undefined
    yield* session.side?.beginTurn ?? Effect.void
    yield* turns.emit([
      events.started({
        sessionId: session.sessionId,
        model: session.controls.model(),
        hasReasoning: session.controls.hasReasoning(),
      }),
    ])
    if (text) yield* turns.emit([events.finish("warning", { kind: "warning", text })])
    turn = { live: session, translator: makeTranslator(profile, cwd, spent, session.side?.isSummary), unanswered: 0 }
    yield* send(turn, prompt)
  })

  if (resume !== undefined) yield* Effect.flatMap(restoreSession(profile.title, connection, cwd, resume), adopt)

  const unchanged = Effect.suspend(() =>
    live && !turn && profile.revision
      ? Effect.map(profile.revision(live.sessionId), (now) => now === revision)
      : Effect.succeed(true),
  )
  return {
    run: (prompt, settings = initialSettings) => turns.run(start(prompt, settings)),
    holdWrites: writes.holdWrites,
    unprompted: turns.unprompted,
    respond: requests.respond,
    // Within one of the agent's modes, the level is ours alone to hold.
    setLevel: (wanted) =>
      Effect.suspend(() => {
        const sameMode = profile.modes[wanted.level].join() === profile.modes[requests.bounds().level].join()
        return sameMode ? Effect.as(requests.setLevel(wanted), true) : Effect.succeed(false)
      }),
    steer: (prompt) =>
      Effect.suspend(() =>
        profile.steers && turn?.unanswered && !cancelled ? Effect.as(send(turn, prompt), true) : Effect.succeed(false),
      ),
    interrupt,
    reusable: () => Effect.zipWith(connection.running, unchanged, (running, same) => running && same),
    commands: Effect.sync(() => commands),
  } satisfies DriverSession
})
