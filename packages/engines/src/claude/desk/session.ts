// One session in a terminal, as three sources tell of it: the mod, the hook and the registry. It works without the mod.
import { randomUUID } from "node:crypto"
import { type Controls, type DeskHost, eventsOf, failure, type Reply } from "@untether/core"
import { Clock, Deferred, Effect, Schema } from "effect"
import { maybe, typed } from "../../fields.ts"
import { followActivity, noActivity } from "../../stream-json/activity.ts"
import { Assistant, ToolInput, User } from "../../stream-json/messages.ts"
import { type ToolCall, textField } from "../../stream-json/tools.ts"
import { approvalOf, decisionOf, personalRequestOf, withChanges } from "../requests.ts"
import { lastWords, sessionFile } from "../stored.ts"
import type { Entry } from "./registry.ts"

const events = eventsOf("claude")

export const TurnReport = Schema.Union(
  typed("turn.start", { text: Schema.String }),
  typed("turn.complete", { answer: Schema.String, reason: Schema.String, model: maybe(Schema.String) }),
  Assistant,
  User,
)

export const HookCall = Schema.Struct({
  session_id: Schema.String,
  cwd: Schema.String,
  tool_name: Schema.String,
  tool_input: ToolInput,
  agent_id: maybe(Schema.String),
})

/** The registry can lag this far behind a dialog. */
const LAG_MILLIS = 1500
const ASKING_TOOLS = new Set(["AskUserQuestion", "ExitPlanMode"])
const FAILED = "The turn failed. The terminal says why."

/** The hook is told no call's id, and has a path in full where the model may have given less. */
const isSameCall = (asked: ToolCall, made: ToolCall) => {
  const target = ({ input }: ToolCall) => textField(input, "command", "file_path", "path", "url") ?? ""
  return asked.name === made.name && target(asked).endsWith(target(made).replace(/^(\.\.?\/)+/, ""))
}

interface Dialog {
  readonly call: ToolCall
  readonly since: number
  /** Nothing, if the terminal answered it. */
  readonly reply: Deferred.Deferred<Reply | undefined>
}

export const followSession = Effect.fnUntraced(function* (
  host: DeskHost,
  { sessionId, cwd, title }: { readonly sessionId: string; readonly cwd: string; readonly title?: string | undefined },
) {
  let controls: Controls | undefined
  const reporter = yield* host.attach({ sessionId, cwd, title, controls: () => controls })
  const dialogs = new Set<Dialog>()
  let activity = noActivity
  /** Since when the registry has shown a turn that no mod has told of. */
  let busySince: number | undefined

  const close = (dialog: Dialog | undefined) => {
    if (dialog && dialogs.delete(dialog)) Deferred.unsafeDone(dialog.reply, Effect.succeed(undefined))
  }
  yield* Effect.addFinalizer(() => Effect.sync(() => dialogs.forEach(close)))

  const onReport = (report: typeof TurnReport.Type): void => {
    if (report.type === "turn.start") {
      reporter.prompted(report.text)
      reporter.emit([events.started()])
    } else if (report.type === "turn.complete") {
      const { reason, answer, model } = report
      activity = noActivity
      const result = { answer, model }
      if (reason === "aborted") reporter.emit([events.cancelled(result)])
      else reporter.emit([reason === "error" ? events.failed(failure(FAILED), result) : events.done(result)])
    } else {
      const step = followActivity(events, activity, report, ASKING_TOOLS)
      activity = step.activity
      // A Yes at the terminal leaves the hook running.
      for (const made of step.finished) close([...dialogs].find(({ call }) => isSameCall(call, made)))
      reporter.emit(step.actions)
    }
  }

  const onEntry = Effect.fnUntraced(function* ({ status, statusUpdatedAt, waitingFor }: Entry) {
    const now = yield* Clock.currentTimeMillis
    if (status === undefined) return
    if (status !== "waiting") for (const dialog of dialogs) if (now - dialog.since > LAG_MILLIS) close(dialog)
    const isOthers = status === "waiting" && dialogs.size === 0 && now - (statusUpdatedAt ?? 0) > LAG_MILLIS
    reporter.blocked(isOthers ? (waitingFor ?? "a dialog") : undefined)

    if (status === "busy" || (status === "waiting" && dialogs.size > 0)) {
      if (controls || busySince !== undefined) return
      busySince = statusUpdatedAt ?? now
      return reporter.emit([events.started()])
    }
    if (status === "waiting" || busySince === undefined) return
    const file = yield* sessionFile(host, cwd, sessionId)
    const answer = file && (yield* lastWords(file, busySince - LAG_MILLIS))
    // The mod may have come meanwhile, and have begun a turn of its own.
    if (busySince !== undefined) reporter.emit([events.done({ answer: answer ?? "" })])
    busySince = undefined
  })

  /** Gives what the hook is to print. */
  const onHook = Effect.fnUntraced(function* ({ tool_name: name, tool_input: input, ...hook }: typeof HookCall.Type) {
    const call = { name, input }
    const request = personalRequestOf(call) ?? {
      ...(yield* withChanges(approvalOf(call, hook.cwd, host.home), input)),
      subagent: hook.agent_id !== undefined,
    }
    const id = randomUUID()
    const dialog: Dialog = {
      call,
      since: yield* Clock.currentTimeMillis,
      reply: yield* Deferred.make<Reply | undefined>(),
    }
    dialogs.add(dialog)
    yield* Effect.addFinalizer(() => Effect.sync(() => [close(dialog), reporter.settled(id)]))
    yield* reporter.ask(id, request, (reply) => Deferred.succeed(dialog.reply, reply))
    const reply = yield* dialog.reply
    return { decision: reply && decisionOf(input, request, reply) }
  }, Effect.scoped)

  return {
    onReport: (report: typeof TurnReport.Type) => {
      busySince = undefined
      onReport(report)
    },
    onEntry,
    onHook,
    hasMod: () => controls !== undefined,
    /** For the scope. */
    control: (given: Controls) =>
      Effect.acquireRelease(
        Effect.sync(() => {
          controls ??= given
        }),
        () =>
          Effect.map(Clock.currentTimeMillis, (now) => {
            if (controls !== given) return
            controls = undefined
            // The registry ends a turn that the mod no longer can.
            busySince = now
          }),
      ),
  }
})
export type Followed = Effect.Effect.Success<ReturnType<typeof followSession>>
