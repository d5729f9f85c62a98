// One thread of the daemon's. Nothing says that its terminal has closed, and a subscription would keep it loaded for
// good, so it is subscribed to only while it works.
import {
  answerAsText,
  asEngineError,
  type Controls,
  type DeskHost,
  isRequest,
  type Peer,
  type Reply,
  type Request,
  type RpcId,
  type RunEvent,
} from "@untether/core"
import { Clock, Effect, Schedule, Schema } from "effect"
import { denialMessage } from "../../denial.ts"
import { lenient, maybe, typed } from "../../fields.ts"
import { plainInput } from "../commands.ts"
import { parseRequest, requestId } from "../requests.ts"
import { type ServerRequest, ThreadNotice } from "../schema.ts"
import { answered, initial, type State, translate } from "../translate.ts"

const text = maybe(Schema.String)

export const Status = Schema.Struct({ type: Schema.String })

export const Thread = Schema.Struct({
  id: Schema.String,
  cwd: Schema.String,
  name: text,
  preview: text,
  model: text,
  status: Status,
  ephemeral: maybe(Schema.Boolean),
  parentThreadId: text,
})
export type Thread = typeof Thread.Type

export const UserMessage = typed("userMessage", { content: Schema.Array(Schema.Struct({ text })) })

const Turns = Schema.Struct({
  data: Schema.Array(
    Schema.Struct({
      id: Schema.String,
      status: Schema.String,
      error: Schema.Unknown,
      /** In seconds. */
      completedAt: maybe(Schema.Number),
      items: Schema.Array(Schema.Unknown),
    }),
  ),
})

const asNotice = lenient(ThreadNotice)
const asUserMessage = lenient(UserMessage)
const isUnderWay = Schema.is(Schema.Struct({ status: Schema.Literal("inProgress") }))

export const followThread = Effect.fnUntraced(function* (host: DeskHost, peer: Peer, thread: Thread) {
  const { id: threadId, cwd, model } = thread
  const call = (method: string, params: object) =>
    Effect.mapError(Effect.asVoid(peer.request(method, { threadId, ...params }, Schema.Unknown)), asEngineError)
  const waiting = new Set<RpcId>()
  let state: State = { ...initial, threadId, model }
  let subscribed = false
  let lastEnded: string | undefined

  // Anything but the input would change the terminal's own settings.
  const send: Controls["send"] = (prompt, steer) =>
    Effect.suspend(() =>
      steer
        ? call("turn/steer", { expectedTurnId: state.turn?.id, input: plainInput(prompt) })
        : call("turn/start", { input: plainInput(prompt) }),
    )
  const steerIn = (words: string) => Effect.isSuccess(send({ text: words }, true))
  const interrupt = Effect.ignore(Effect.suspend(() => call("turn/interrupt", { turnId: state.turn?.id })))
  const title = thread.name ?? thread.preview
  const reporter = yield* host.attach({ sessionId: threadId, cwd, title, controls: () => ({ send, interrupt }) })

  /** Codex does not wait on a question that came as a message, so its answer is steered in. */
  const askInPassing = (id: string, request: Request) =>
    reporter.ask(id, request, (reply) => {
      state = answered(state, id)
      return steerIn(answerAsText(request, reply))
    })

  const pass = (event: RunEvent) =>
    event._tag === "Action" && isRequest(event.detail)
      ? askInPassing(event.id, event.detail)
      : Effect.sync(() => reporter.emit([event]))

  const onNotice = Effect.fnUntraced(function* (notice: ThreadNotice) {
    if (notice.method === "serverRequest/resolved") {
      waiting.delete(notice.params.requestId)
      return reporter.settled(requestId(notice.params.requestId))
    }
    const isOwn = notice.params.threadId === threadId
    // Catching up may have told of this turn already.
    if (notice.method === "turn/started" && [state.turn?.id, lastEnded].includes(notice.params.turn.id)) return
    if (notice.method === "turn/completed" && isOwn) {
      if (notice.params.turn.id !== state.turn?.id) return
      lastEnded = notice.params.turn.id
    }
    const [next, emitted] = translate(state, notice, [])
    state = next
    yield* Effect.forEach(emitted, pass)
  })

  const onPrompt = ({ content }: typeof UserMessage.Type) =>
    reporter.prompted(content.map((part) => part.text ?? "").join(""))

  const replay = Effect.fnUntraced(function* ({ items, ...turn }: (typeof Turns.Type)["data"][number]) {
    const tell = (method: string, params: object) => {
      const notice = asNotice({ method, params: { threadId, turnId: turn.id, ...params } })
      return notice ? onNotice(notice) : Effect.void
    }
    if (turn.id === lastEnded) return
    yield* tell("turn/started", { turn })
    for (const item of items) {
      const prompt = asUserMessage(item)
      if (prompt) onPrompt(prompt)
      else yield* tell(isUnderWay(item) ? "item/started" : "item/completed", { item })
    }
    if (!isUnderWay(turn)) yield* tell("turn/completed", { turn })
  })

  /** The list can lag, and still end with a turn from before `since`. */
  const catchUp = (since: number) =>
    Effect.flatMap(peer.request("thread/turns/list", { threadId, limit: 1, itemsView: "full" }, Turns), ({ data }) =>
      Effect.forEach(
        data.filter(({ completedAt = Number.POSITIVE_INFINITY }) => (completedAt + 2) * 1000 >= since),
        replay,
      ),
    )

  const onStatus = Effect.fnUntraced(function* ({ type }: typeof Status.Type) {
    if (type !== "active" || subscribed) return
    const since = yield* Clock.currentTimeMillis
    // A new thread cannot be resumed until its first turn has been written down.
    yield* Effect.retry(call("thread/resume", { excludeTurns: true }), { times: 30, schedule: Schedule.spaced(100) })
    subscribed = true
    yield* catchUp(since)
  }, Effect.ignoreLogged)

  /** Once it has been idle for a moment, by when the turn's last notices have come. */
  const rest = Effect.gen(function* () {
    if (!subscribed) return
    if (state.turn) yield* catchUp(0)
    subscribed = false
    yield* call("thread/unsubscribe", {})
  }).pipe(Effect.ignoreLogged)

  /** A request that cannot be shown gets no answer, since an error would reject it for the terminal too. */
  const onRequest = (id: RpcId, request: ServerRequest) => {
    const parsed = parseRequest(request, state, {})
    if (!parsed || waiting.has(id)) return Effect.void
    waiting.add(id)
    const answer = Effect.fnUntraced(function* (reply: Reply) {
      if (!waiting.has(id)) return false
      // A decline takes no reason, so that is steered in first.
      const { request: asked } = parsed
      if (reply._tag === "Deny" && asked.kind === "approval" && !asked.subagent) yield* steerIn(denialMessage(reply))
      return yield* Effect.as(peer.respond(id, parsed.result(reply)), true)
    })
    return reporter.ask(requestId(id), parsed.request, answer)
  }

  yield* onStatus(thread.status)
  return { onNotice, onPrompt, onStatus, onRequest, rest }
})
export type Followed = Effect.Effect.Success<ReturnType<typeof followThread>>
