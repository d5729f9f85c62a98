import {
  boundsOf,
  type DriverSession,
  engineError,
  fingerprint,
  type Host,
  makeOpenRequests,
  makeTurns,
  makeWriteGate,
  type Prompt,
  realLocation,
  type SessionOptions,
  type Settings,
} from "@untether/core"
import { Effect, Schema } from "effect"
import { COMPACT } from "../compaction.ts"
import { lenient } from "../fields.ts"
import { installFile } from "../install.ts"
import type { Sandbox } from "../sandbox/sandbox.ts"
import { agentDir } from "./about.ts"
import { type Answer, asksToWrite, CANCELLED, isDialog, resolveDialog } from "./dialogs.ts"
import { EXTENSION, MARK } from "./extension.ts"
import { findsExtensions } from "./files.ts"
import { makeModelSelector, nameOf } from "./models.ts"
import type { Options } from "./options.ts"
import { belongsTo, connect, sessionGone } from "./rpc.ts"
import { Commands, Hello, type PiEvent, SessionState, Switched, type UiRequest } from "./schema.ts"
import { type Identity, prompted, type Turn, translate } from "./translate.ts"

/** To Pi, a typed `/compact` is plain text. What follows it says what to keep. */
const compaction = ({ text, literal }: Prompt) => {
  const [typed] = (!literal && /^\/compact(\s|$)/.exec(text)) || []
  return typed === undefined
    ? undefined
    : { type: "compact", customInstructions: text.slice(typed.length) || undefined }
}

const promptFields = ({ text, literal, images }: Prompt) => ({
  // Pi looks for a command at the very first character only.
  message: literal && text.startsWith("/") ? ` ${text}` : text,
  images: images?.map((image) => ({ type: "image", ...image })),
  // Starts a turn when Pi is idle, and joins the running one when it is not.
  streamingBehavior: "steer",
})

const decodeHello = lenient(Hello)

export const openSession = Effect.fnUntraced(function* (
  host: Host,
  options: Options,
  sandbox: Sandbox,
  session: SessionOptions,
) {
  const { cwd, resume, fork } = session
  if (resume?.startsWith("-")) return yield* sessionGone()
  const install = installFile(agentDir(host, options), EXTENSION, ".mjs")
  const extension = yield* install
  const from = resume ? [fork ? "--fork" : "--session", resume] : []
  const args = ["--mode", "rpc", "-e", extension, ...from, ...options.extra_args]
  const child = yield* host.spawn({ command: "pi", args, cwd })

  const turns = yield* makeTurns("pi")
  const scope = yield* Effect.scope
  const exclusively = (yield* Effect.makeSemaphore(1)).withPermits(1)
  let settings = session.settings
  let hello: Hello | undefined
  /** Absent while a session is loading. */
  let identity: Identity | undefined
  let turn: Turn | undefined
  /** The session's file, and how it stood when Pi last wrote it. */
  let file: ReadonlyArray<string> = []
  let written = ""
  /** Pi reads logins only at its start, so a process that was signed out is not reused. */
  let signedOut = false
  /** One of the user's own extensions can write at any moment, and stays loaded once its file has gone. */
  let extended = false
  const writes = makeWriteGate(() =>
    Effect.map(findsExtensions(host, options, cwd), (found) => {
      extended ||= found || !hello?.namesNoExtension
      return !extended
    }),
  )
  const requests = makeOpenRequests("pi", turns, () => turn?.cancelled === true)

  const answer = (id: string, fields: Answer) => child.send({ type: "extension_ui_response", id, ...fields })
  // Text still queued would otherwise go into the history, unanswered.
  const abort = Effect.zipRight(child.send({ type: "clear_queue" }), child.send({ type: "abort" }))

  const onDialog = Effect.fnUntraced(function* (dialog: UiRequest) {
    const place = { cwd: hello?.cwd ?? cwd, home: host.home }
    const bounds = () => boundsOf(host, cwd, settings)
    const outcome =
      identity && !turn?.cancelled ? yield* resolveDialog(dialog, settings, place, bounds, sandbox) : CANCELLED
    if (!("request" in outcome)) return yield* answer(dialog.id, outcome)
    yield* requests.raise(
      dialog.id,
      outcome.request,
      (reply) =>
        Effect.flatMap(reply ? outcome.answer(reply) : Effect.succeed(CANCELLED), (given) => answer(dialog.id, given)),
      outcome.judge,
    )
  })

  /** In a fiber of its own, so that Pi's events are still read meanwhile. */
  const onHeldDialog = (dialog: UiRequest) =>
    writes.pass.pipe(
      Effect.flatMap(turns.guard((value) => (value === undefined ? onDialog(dialog) : answer(dialog.id, { value })))),
      Effect.interruptible,
      Effect.forkIn(scope),
    )

  const onEvent = Effect.fnUntraced(function* (event: PiEvent) {
    if (event.type === "extension_ui_request") {
      if (isDialog(event)) return yield* writes.isHeld() && asksToWrite(event) ? onHeldDialog(event) : onDialog(event)
      if (event.statusKey === MARK) hello = decodeHello(event.statusText)
    }
    if (!identity) return
    // An abort that came before the work began had nothing to stop.
    if (event.type === "agent_start" && turn?.cancelled) yield* abort
    const [next, emitted] = translate(turn, event, identity)
    turn = next
    const last = emitted.at(-1)
    if (last?._tag === "Completed") {
      signedOut = last.failure?.kind === "login"
      written = yield* Effect.zipRight(requests.cancelAll, fingerprint(file))
    }
    yield* turns.emit(emitted)
  })

  const rpc = yield* connect(child, turns.guard(onEvent))
  yield* Effect.forkScoped(Effect.interruptible(Effect.flatMap(rpc.closed, turns.end)))

  const loadState = Effect.fnUntraced(function* (hasHistory: boolean) {
    const state = yield* rpc.request("get_state", {}, SessionState)
    if (!hello) return yield* engineError("Pi did not load the approval extension. Update Pi.")
    // Given a file that is missing, Pi opens an empty session. Given another directory's, it works there.
    if (hasHistory && state.messageCount === 0) return yield* sessionGone()
    if (resume && (yield* realLocation(hello.cwd)) !== (yield* realLocation(cwd))) return yield* belongsTo(hello.cwd)
    file = state.sessionFile ? [state.sessionFile] : []
    written = yield* fingerprint(file)
    // A file that was named by its path may lie where Pi would not find its id.
    const sessionId = !fork && resume?.includes("/") ? resume : state.sessionId
    identity = { sessionId, model: state.model && nameOf(state.model), contextWindow: state.model?.contextWindow }
    return { sessionId, selectModel: makeModelSelector(rpc, options, hello, state) }
  })
  let loaded = yield* loadState(resume !== undefined)

  /** A live Pi misses turns added elsewhere, and its next one would drop them from the history for good. */
  const reloadIfStale = Effect.gen(function* () {
    if ((yield* fingerprint(file)) === written) return
    hello = identity = undefined
    yield* install
    const { cancelled } = yield* rpc.request("switch_session", { sessionPath: file[0] }, Switched)
    if (cancelled)
      return yield* engineError("One of Pi's extensions kept it from reloading the session. Send your message again.")
    loaded = yield* loadState(true)
  })

  const join = (now: Identity) =>
    Effect.suspend(() => {
      const [next, emitted] = prompted(turn, now)
      turn = next
      return turns.emit(emitted)
    })

  const send = Effect.fnUntraced(function* (prompt: Prompt, chosen: Settings) {
    yield* reloadIfStale
    const model = yield* loaded.selectModel(chosen)
    settings = chosen
    identity = {
      sessionId: loaded.sessionId,
      model: model && nameOf(model),
      contextWindow: model?.contextWindow,
      hasReasoning: model?.reasoning,
    }
    const message = compaction(prompt) ?? { type: "prompt", ...promptFields(prompt) }
    yield* Effect.uninterruptible(Effect.zipRight(join(identity), child.send(message)))
  }, exclusively)

  /** Waits for a prompt that is on its way to Pi. */
  const onceSent = exclusively(Effect.void)

  const steer = Effect.fnUntraced(function* (prompt: Prompt) {
    yield* onceSent
    if (!identity || !turn || turn.cancelled || compaction(prompt)) return false
    yield* join(identity)
    return yield* Effect.isSuccess(rpc.request("prompt", promptFields(prompt), Schema.Unknown))
  })

  const interrupt = Effect.gen(function* () {
    yield* onceSent
    if (!turn) return
    turn = { ...turn, cancelled: true }
    yield* Effect.zipRight(abort, requests.cancelAll)
  })

  return {
    run: (prompt, chosen = session.settings) => turns.run(send(prompt, chosen)),
    holdWrites: writes.holdWrites,
    unprompted: turns.unprompted,
    respond: requests.respond,
    setLevel: (wanted) =>
      Effect.suspend(() => {
        // The agent is told to plan, or to stop planning, only as a turn begins.
        if ((wanted.level === "plan") !== (settings.level === "plan")) return Effect.succeed(false)
        settings = { ...settings, ...wanted }
        return Effect.as(requests.reconsider, true)
      }),
    steer,
    interrupt,
    reusable: () => Effect.map(child.running, (running) => running && !signedOut && identity !== undefined),
    commands: rpc.request("get_commands", {}, Commands).pipe(
      Effect.map(({ commands }) => commands.map(({ name, description = name }) => ({ name, description }))),
      Effect.orElseSucceed(() => []),
      Effect.map((own) => [COMPACT, ...own]),
    ),
  } satisfies DriverSession
})
