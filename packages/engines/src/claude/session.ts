import { randomUUID } from "node:crypto"
import {
  type Approval,
  boundsOf,
  type DriverSession,
  EngineError,
  engineError,
  type Host,
  makeDecoder,
  makeOpenRequests,
  makeTurns,
  makeWriteGate,
  type ProcessExit,
  type Prompt,
  type QuotaWindow,
  Reply,
  type SessionOptions,
  type Settings,
  unexpectedExit,
} from "@untether/core"
import { Effect, Option, Schema } from "effect"
import { DECLINED, parseElicitation, unaskable } from "../elicitation.ts"
import { place } from "../sandbox/placement.ts"
import type { Sandbox } from "../sandbox/sandbox.ts"
import { userMessage } from "../stream-json/messages.ts"
import { TITLE } from "./about.ts"
import { type Incoming, makeControl } from "./control.ts"
import { beforeTool, commandRules, deny } from "./hook.ts"
import { configuredArguments, launchIn, modeFor, sessionArguments } from "./launch.ts"
import { hasReasoning, Models, restoreDefaultModel } from "./models.ts"
import type { Options } from "./options.ts"
import { notingWithheldKey, quotaOf } from "./outcome.ts"
import { allow, approvalOf, decisionOf, requestOf } from "./requests.ts"
import { asksToLeave, launchedBy, withoutStop } from "./sandbox.ts"
import { type ControlRequest, Elicitation, type Event, HookCall, ToolRequest } from "./schema.ts"
import { lastReply, SESSION_ID, savedCost, sessionFile } from "./stored.ts"
import { events, initial, prompted, type State, translate } from "./translate.ts"
import { oursComesFirst, READING_TOOLS } from "./user-hooks.ts"

const BUDGET_SLACK_USD = 0.01
/** The session's file lags behind the CLI's output, but never by this many replies. */
const REPLIES_REMEMBERED = 200

const Initialised = Schema.Struct({
  commands: Schema.Array(Schema.Struct({ name: Schema.String, description: Schema.String })),
  models: Schema.optional(Models.fields.models),
})
const RequestBody = Schema.Union(ToolRequest, HookCall, Elicitation)

const whyItEnded = ({ gone, run }: State, ending: ProcessExit): EngineError => {
  if (gone) return new EngineError(gone)
  if (ending.code !== 0 || run?.last !== "tool") return unexpectedExit(TITLE, ending)
  return new EngineError({
    kind: "cut-off",
    message: `${TITLE} stopped before answering. Try again, and it goes on from there.`,
  })
}

/** One `claude` process, kept between turns. */
export const openSession = Effect.fnUntraced(function* (
  options: Options,
  host: Host,
  sandbox: Sandbox,
  given: SessionOptions,
  onQuota: (windows: ReadonlyArray<QuotaWindow>) => void,
) {
  const { cwd, resume, settings: launched } = given
  if (resume !== undefined && !SESSION_ID.test(resume))
    return yield* new EngineError({ kind: "session-gone", message: `That is not a ${TITLE} session id.` })

  // Read before the process does, so that any reply added later is noticed.
  const resumedFile = resume && (yield* sessionFile(host, cwd, resume))
  const knownReplies = [resumedFile && (yield* lastReply(resumedFile))]

  const turns = yield* makeTurns("claude")
  const child = yield* host.spawn(launchIn(options, host, cwd, sessionArguments(options, given)))
  const control = yield* makeControl(child)
  const inOrder = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const scope = yield* Effect.scope
  /** Where the shell of the agent, and of each subagent, was at its last call. */
  const folders = new Map<string | undefined, string>()
  /** The agents that have been told of the sandbox in this turn. */
  const briefed = new Set<string | undefined>()
  const requests = makeOpenRequests("claude", turns)
  const writes = makeWriteGate(() => oursComesFirst(control))
  const decodeRequest = makeDecoder(RequestBody, TITLE)
  const total = { usd: resumedFile ? yield* savedCost(resumedFile) : 0 }
  let state: State = { ...initial, total, mode: modeFor(launched), resumeUnconfirmed: resume !== undefined }
  let settings = launched
  let models: typeof Models.Type.models = []
  let modelInherited = resume !== undefined && launched.model === undefined

  const bounds = () => boundsOf(host, cwd, settings)
  const keyWithheld = !options.use_api_billing && Boolean(host.env.ANTHROPIC_API_KEY)

  const onEvent = (event: Event) => {
    if (event.type === "system" && event.subtype === "init")
      state = { ...state, hasReasoning: hasReasoning(models, event.model) }
    const [next, translated] = translate(state, event)
    state = next
    if (event.type === "assistant" && event.uuid && !event.parent_tool_use_id) knownReplies.push(event.uuid)
    if (knownReplies.length > REPLIES_REMEMBERED) knownReplies.shift()
    if (event.type === "rate_limit_event") onQuota(quotaOf(state.limit) ?? [])
    // A background subagent's request outlasts the run that showed it, so it is raised again.
    const outlasting = translated.at(-1)?._tag === "Completed" ? requests.raiseAgain() : []
    return turns.emit([...(keyWithheld ? translated.map(notingWithheldKey) : translated), ...outlasting])
  }

  const onRequest = Effect.fnUntraced(function* ({ request_id: id, request: body }: ControlRequest) {
    const asked = Option.getOrUndefined(yield* decodeRequest(body))
    if (!asked) return yield* control.refuse(id)
    if (asked.subtype === "elicitation") {
      const { mcp_server_name: server, message, url, requested_schema: form } = asked
      const parsed = parseElicitation({ server, message, url, form })
      if (parsed)
        return yield* requests.raise(id, parsed.request, (reply = Reply.Deny({})) =>
          control.answer(id, parsed.result(reply)),
        )
      return yield* Effect.zipRight(turns.emit([events.finish(id, unaskable(server))]), control.answer(id, DECLINED))
    }
    if (asked.subtype === "hook_callback") {
      const { tool_name: name, tool_input: input, cwd: folder = cwd, agent_id } = asked.input
      folders.set(agent_id, folder)
      const brief = () => !briefed.has(agent_id) && Boolean(briefed.add(agent_id))
      // In a fiber of its own, since it may ask the CLI something, whose answer this fiber must read.
      return yield* (READING_TOOLS.includes(name) ? Effect.succeed(undefined) : writes.pass).pipe(
        Effect.flatMap((refusal) =>
          refusal === undefined
            ? beforeTool({ name, input }, folder, bounds(), commandRules(control), brief)
            : Effect.succeed(deny(refusal)),
        ),
        Effect.flatMap((verdict) => control.answer(id, verdict)),
        Effect.forkIn(scope),
      )
    }
    const input = withoutStop(asked.input)
    const own = approvalOf({ name: asked.tool_name, input }, folders.get(asked.agent_id) ?? cwd, host.home)
    const placed = yield* place(sandbox, own, asksToLeave(input), bounds)
    const toRun = Effect.map(placed.launcher, (launcher) => launchedBy(launcher, input))
    const judged = (approval: Approval) => requestOf({ ...asked, input }, approval, bounds())
    const request = yield* judged(placed.approval)
    if (!request) return yield* control.answer(id, allow(yield* toRun))
    const answer = (reply: Reply = Reply.Deny({})) => {
      if (request.kind === "plan" && reply._tag === "Approve") settings = { ...settings, level: reply.level ?? "edits" }
      return Effect.flatMap(toRun, (final) => control.answer(id, decisionOf(final, request, reply, settings)))
    }
    yield* requests.raise(id, request, answer, Effect.flatMap(placed.again, judged))
  })

  const onMessage = (message: Incoming) => {
    if (message.type === "control_request") return onRequest(message)
    return message.type === "control_cancel_request" ? requests.withdraw(message.request_id) : onEvent(message)
  }

  yield* control.listen(turns.guard(onMessage), (ending) => whyItEnded(state, ending))
  yield* Effect.forkScoped(Effect.interruptible(Effect.flatMap(control.closed, turns.end)))
  // Nothing waits for the answer: the CLI reads its input in order.
  const initialised = yield* control.post(
    {
      subtype: "initialize",
      hooks: { PreToolUse: [{ hookCallbackIds: ["before-tool"] }] },
      appendSystemPrompt: launched.instructions,
      // Otherwise a session keeps the instructions of its first request for good, wherever it goes on.
      systemPromptSnapshot: false,
    },
    Initialised,
  )
  // Otherwise `plan` lets through any command that the reviewer of `auto` passes.
  yield* control.post({ subtype: "apply_flag_settings", settings: { useAutoModeDuringPlan: false } }, Schema.Unknown)
  const initialisation = yield* initialised.pipe(
    Effect.tap((answer) => {
      models = answer.models ?? []
    }),
    Effect.interruptible,
    Effect.forkScoped,
  )

  const sameRules = (wanted: Settings) =>
    configuredArguments(options, wanted).join() === configuredArguments(options, launched).join()

  const apply = Effect.fnUntraced(function* (wanted: Settings) {
    if (configuredArguments(options, wanted).length < configuredArguments(options, launched).length) {
      const message = `${TITLE} was started with allow rules that the ${wanted.level} level withholds. Open the session again.`
      return yield* engineError(message)
    }
    briefed.clear()
    const mode = modeFor(wanted)
    if (mode !== state.mode) yield* control.ask({ subtype: "set_permission_mode", mode }, Schema.Unknown)
    state = { ...state, mode }
    if (wanted.model !== settings.model || modelInherited)
      yield* wanted.model === undefined
        ? restoreDefaultModel(control, options, host)
        : control.ask({ subtype: "set_model", model: wanted.model }, Schema.Unknown)
    modelInherited = false
    // A model beyond the usual few is listed only once it has been chosen.
    if (wanted.reasoning && wanted.model && models.length > 0 && hasReasoning(models, wanted.model) === undefined)
      models = (yield* Effect.orElseSucceed(control.ask({ subtype: "list_models" }, Models), () => ({ models }))).models
    settings = { ...wanted, reasoning: settings.reasoning }
    if (wanted.reasoning !== settings.reasoning) {
      const effort = { effortLevel: wanted.reasoning ?? null }
      yield* control.ask({ subtype: "apply_flag_settings", settings: effort }, Schema.Unknown)
    }
    settings = wanted
  })

  /** The prompt is owed an answer from the start, so a turn of the CLI's own cannot end the run while we prepare. */
  const send = <E = never>(prompt: Prompt, prepare: Effect.Effect<void, E> = Effect.void) =>
    Effect.suspend(() => {
      const uuid = randomUUID()
      state = prompted(state, uuid, !prompt.literal && prompt.text.startsWith("/"))
      const withdraw = Effect.sync(() => {
        state = translate(state, { type: "command_lifecycle", command_uuid: uuid, state: "cancelled" })[0]
      })
      return Effect.zipRight(
        Effect.onError(prepare, () => withdraw),
        child.send({ ...userMessage(prompt), uuid, parent_tool_use_id: null, client_composed: prompt.literal }),
      )
    })

  /** The CLI's limit is on all that the process spends, so it suits a turn only while that much of it is left. */
  const budgetFits = ({ maxCostUsd: wanted }: Settings) =>
    wanted === undefined || launched.maxCostUsd === undefined
      ? wanted === launched.maxCostUsd
      : Math.abs(launched.maxCostUsd - state.spentUsd - wanted) < Math.min(BUDGET_SLACK_USD, wanted / 10)

  /** The process never rereads its file, so a reply there that it did not make is a turn that it would lose. */
  const upToDate = Effect.gen(function* () {
    const id = state.sessionId ?? resume
    const file = id === resume ? resumedFile : id && (yield* sessionFile(host, cwd, id))
    const last = file && (yield* lastReply(file))
    return !last || knownReplies.includes(last)
  })

  return {
    run: (prompt, wanted = launched) => turns.run(inOrder(send(prompt, apply(wanted)))),
    holdWrites: writes.holdWrites,
    unprompted: turns.unprompted,
    respond: requests.respond,
    setLevel: (wanted) =>
      Effect.suspend(() => {
        const next = { ...settings, ...wanted }
        const applied = Effect.zipRight(inOrder(apply(next)), requests.reconsider)
        return sameRules(next) ? Effect.isSuccess(applied) : Effect.succeed(false)
      }),
    steer: (prompt) =>
      inOrder(
        Effect.flatMap(child.running, (alive) =>
          alive && state.run ? Effect.as(send(prompt), true) : Effect.succeed(false),
        ),
      ),
    interrupt: inOrder(
      Effect.suspend(() =>
        state.run
          ? Effect.asVoid(control.post({ subtype: "interrupt", cancel_queued: true }, Schema.Unknown))
          : requests.cancelAll,
      ),
    ),
    reusable: (wanted) =>
      Effect.flatMap(child.running, (alive) => {
        const suits = sameRules(wanted) && budgetFits(wanted) && wanted.instructions === launched.instructions
        return alive && !state.gone && suits ? upToDate : Effect.succeed(false)
      }),
    busy: Effect.map(child.running, (alive) => alive && Boolean(state.working || state.inBackground)),
    commands: Effect.flatten(Effect.flatten(initialisation.poll)).pipe(
      Effect.match({ onSuccess: ({ commands }) => commands, onFailure: () => [] }),
    ),
  } satisfies DriverSession
})
