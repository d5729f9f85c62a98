// One session in a terminal, as three sources tell of it: the mod, the hook and the registry. It works without the mod.
import { randomUUID } from "node:crypto"
import { resolve } from "node:path"
import { isDeepStrictEqual } from "node:util"
import { type Controls, type DeskHost, eventsOf, failure, pathFrom, type Reply } from "@untether/core"
import { Clock, Deferred, Effect, Schema } from "effect"
import { maybe, typed } from "../../fields.ts"
import { followActivity, noActivity } from "../../stream-json/activity.ts"
import { Assistant, ToolInput, User } from "../../stream-json/messages.ts"
import type { ToolCall } from "../../stream-json/tools.ts"
import { approvalOf, decisionOf, personalRequestOf, withChanges } from "../requests.ts"
import { lastWords, sessionFile } from "../stored.ts"
import type { Entry } from "./registry.ts"

const events = eventsOf("claude")

export const TurnReport = Schema.Union(
  typed("turn.start", { text: Schema.String }),
  typed("turn.complete", { answer: Schema.String, reason: Schema.String, model: maybe(Schema.String) }),
  typed("release", {}),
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
/** A dialog's hook has called by then, even one that had to find a new worker. */
const HOOK_MILLIS = 4000
const ASKING_TOOLS = new Set(["AskUserQuestion", "ExitPlanMode"])
const FAILED = "The turn failed. The terminal says why."

/** The text of a turn that nobody typed. */
const UNTYPED = /^(<task-notification>|$)/

/** The hook is told no call's id, and has a path in full where the model may have given less. */
const isFor = ({ call, cwd }: Dialog, made: ToolCall, home: string) => {
  const inFull = (key: string, value: unknown) =>
    key.endsWith("path") && typeof value === "string" ? resolve(pathFrom(cwd, value, home)) : value
  return (
    call.name === made.name &&
    Object.entries(made.input).every(([key, value]) =>
      isDeepStrictEqual(inFull(key, call.input[key]), inFull(key, value)),
    )
  )
}

export interface Mod extends Controls {
  /** Says in the terminal that a request is on the phone instead, and how to have it there. */
  readonly showHeld: (held: boolean) => Effect.Effect<void>
}

interface Dialog {
  /** A subagent's dialog does not show until its hook has ended, so its request is on one side or the other. */
  readonly held: boolean
  readonly call: ToolCall
  readonly cwd: string
  readonly since: number
  /** Nothing, if the terminal answered it. */
  readonly reply: Deferred.Deferred<Reply | undefined>
}

export const followSession = Effect.fnUntraced(function* (
  host: DeskHost,
  { sessionId, cwd, title }: { readonly sessionId: string; readonly cwd: string; readonly title?: string | undefined },
) {
  /** One for each terminal that has the session. The first is the one that last began a turn. */
  let mods: ReadonlyArray<Mod> = []
  const without = (mod: Mod) => mods.filter((each) => each !== mod)
  const reporter = yield* host.attach({ sessionId, cwd, title, controls: () => mods[0] })
  /** When a dialog last had a hook. The registry may say that it waits for a moment longer. */
  let hookedAt = yield* Clock.currentTimeMillis
  const dialogs = new Set<Dialog>()
  let activity = noActivity
  /** Since when the registry has shown a turn that no mod has told of. */
  let busySince: number | undefined

  const close = (dialog: Dialog | undefined) => {
    if (dialog && dialogs.delete(dialog)) Deferred.unsafeDone(dialog.reply, Effect.succeed(undefined))
  }
  const held = () => [...dialogs].filter((dialog) => dialog.held)
  const mayHold = () => mods.length > 0 && reporter.isAtPhone()
  const showHeld = Effect.suspend(() => Effect.forEach(mods, (mod) => mod.showHeld(held().length > 0)))
  // This worker is going. A hook that is cut off, rather than answered, asks the next one.
  yield* Effect.addFinalizer(() => Effect.forEach([...dialogs], ({ reply }) => Deferred.interrupt(reply)))

  const onReport = (from: Mod, report: typeof TurnReport.Type): void => {
    busySince = undefined
    if (report.type === "release") held().forEach(close)
    else if (report.type === "turn.start") {
      mods = [from, ...without(from)]
      if (UNTYPED.test(report.text)) reporter.woken()
      else reporter.prompted(report.text)
      reporter.emit([events.started()])
    } else if (report.type === "turn.complete") {
      const { reason, answer, model } = report
      activity = noActivity
      const result = { answer, model }
      if (reason === "aborted") held().forEach(close)
      if (reason === "aborted") reporter.emit([events.cancelled(result)])
      else reporter.emit([reason === "error" ? events.failed(failure(FAILED), result) : events.done(result)])
    } else {
      const step = followActivity(events, activity, report, ASKING_TOOLS)
      activity = step.activity
      // A Yes at the terminal leaves the hook running.
      for (const made of step.finished) close([...dialogs].find((dialog) => isFor(dialog, made, host.home)))
      reporter.emit(step.actions)
    }
  }

  const onEntry = Effect.fnUntraced(function* ({ status, statusUpdatedAt, waitingFor }: Entry) {
    const now = yield* Clock.currentTimeMillis
    if (!mayHold()) held().forEach(close)
    if (status === undefined) return
    if (status !== "waiting")
      for (const dialog of dialogs) if (!dialog.held && now - dialog.since > LAG_MILLIS) close(dialog)
    const menu = waitingFor === "dialog open"
    if (dialogs.size > held().length) hookedAt = now
    const hasNoHook = now - Math.max(statusUpdatedAt ?? 0, hookedAt) > HOOK_MILLIS
    reporter.blocked(status === "waiting" && (menu || hasNoHook) ? (waitingFor ?? "a dialog") : undefined, menu)

    if (status === "busy" || (status === "waiting" && dialogs.size > 0)) {
      if (mods.length > 0 || busySince !== undefined) return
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
    const subagent = hook.agent_id !== undefined
    if (subagent && !mayHold()) return {}
    const request = personalRequestOf(call) ?? {
      ...(yield* withChanges(approvalOf(call, hook.cwd, host.home), input)),
      subagent,
    }
    const id = randomUUID()
    const dialog: Dialog = {
      call,
      cwd: hook.cwd,
      held: subagent,
      since: yield* Clock.currentTimeMillis,
      reply: yield* Deferred.make<Reply | undefined>(),
    }
    dialogs.add(dialog)
    if (subagent) yield* Effect.acquireRelease(showHeld, () => showHeld)
    yield* Effect.addFinalizer(() => Effect.sync(() => [close(dialog), reporter.settled(id)]))
    yield* reporter.ask(id, request, (reply) => Deferred.succeed(dialog.reply, reply))
    const reply = yield* dialog.reply
    return { decision: reply && decisionOf(input, request, reply) }
  }, Effect.scoped)

  return {
    onReport,
    onEntry,
    onHook,
    hasMod: () => mods.length > 0,
    /** For the scope. */
    control: (given: Mod) =>
      Effect.acquireRelease(
        Effect.sync(() => {
          mods = [...mods, given]
        }),
        () =>
          Effect.map(Clock.currentTimeMillis, (now) => {
            // The registry ends a turn that the mod no longer can.
            if (mods[0] === given) busySince = now
            mods = without(given)
          }),
      ),
  }
})
export type Followed = Effect.Effect.Success<ReturnType<typeof followSession>>
