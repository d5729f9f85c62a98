import { type Approval, checkInstructions, concernOf, type Reply } from "@untether/core"
import { Effect } from "effect"
import type { Answer, Requests } from "../acp/requests.ts"
import { denialOf } from "../denial.ts"
import type { Verdict } from "../gate.ts"
import { UNSANDBOXED_BRIEFING } from "../sandbox/briefing.ts"
import { type Placement, place } from "../sandbox/placement.ts"
import type { Sandbox } from "../sandbox/sandbox.ts"
import {
  approvalOfAttachments,
  approvalOfCall,
  approvalOfInput,
  approvalOfRequest,
  asksToLeave,
  diffOfCall,
} from "./calls.ts"
import { type Ruling, rulingOn, rulingOnCommand, strictest, withHome } from "./rules.ts"
import type { Hook, HookCall, PermissionAsked, Rule } from "./schema.ts"

/** A tool call under way. */
interface Running {
  readonly approval: Approval | undefined
  readonly placed: Placement | undefined
  /** What the user's rules say of the folders outside the project that it reaches. */
  readonly outside: Array<Ruling>
  /** The subject that the policy or a person has let through. */
  passed?: string
  /** The same, if it was a person. */
  approved?: string
}

const DENIED_BY_RULE = "One of the user's own permission rules denies this."
const UNKNOWN_CALL = "untether was not told of this command, so it was not run."

const keyOf = (sessionID: string, callID: string | undefined) => `${sessionID} ${callID}`

/**
 * Puts each call of a session and its subagents to the policy, and asks a person at most once for it.
 * - A read, or a tool that is not OpenCode's own, is settled before it starts.
 * - An edit or a command is settled when OpenCode asks, which is after its deny rules and with its own diff.
 * - A command that OpenCode did not ask about, such as `> file`, is settled just before its shell starts.
 */
export const makeApprovals = (
  sessionId: string,
  requests: Requests,
  home: string,
  replacedTools: Effect.Effect<ReadonlyArray<string>>,
  sandbox: Pick<Sandbox, "launcher">,
) => {
  const running = new Map<string, Running>()
  const rulesOfSession = new Map<string, ReadonlyArray<Rule>>()

  const complete = (approval: Approval, sessionID: string, ruling: Ruling): Approval => ({
    ...approval,
    subagent: sessionID !== sessionId,
    rule: ruling === "ask",
  })

  const record = (call: Running | undefined, { subject }: Approval, reply: Reply | undefined, asked = false) => {
    if (!call || reply?._tag !== "Approve") return
    call.passed = subject
    if (asked) call.approved = subject
  }

  const settle = Effect.fnUntraced(function* (approval: Approval, sessionID: string, ruling: Ruling, call?: Running) {
    if (ruling === "deny") return DENIED_BY_RULE
    const { reply, asked } = yield* requests.decide(
      complete(approval, sessionID, ruling),
      ruling === "allow",
      call?.placed?.again,
    )
    record(call, approval, reply, asked)
    return denialOf(reply)
  })

  const onCall = Effect.fnUntraced(function* (hook: HookCall) {
    const { sessionID, tool } = hook
    const rules = withHome(hook.rules, home)
    const own = (yield* replacedTools).includes(tool) ? approvalOfInput(hook) : yield* approvalOfCall(hook)
    const stopped = yield* requests.beforeCall(own)
    if (stopped !== undefined) return stopped
    const placed = own && (yield* place(sandbox, own, asksToLeave(hook), requests.bounds))
    const approval = placed?.approval
    const call: Running = { approval, placed, outside: [] }
    rulesOfSession.set(sessionID, rules)
    running.set(keyOf(sessionID, hook.callID), call)
    switch (approval?.access) {
      case "read":
        return yield* settle(approval, sessionID, undefined, call)
      case "other": {
        const ruling = rulingOn(rules, tool, [tool === "webfetch" ? approval.subject : "*"])
        return yield* settle(approval, sessionID, ruling, call)
      }
      case "edit": {
        // OpenCode reads the file before it asks, and whether the old text matched would give its content away.
        if (!(yield* concernOf({ ...approval, access: "read" }, requests.bounds()))) return undefined
        const diff = yield* diffOfCall(hook, approval.paths)
        return yield* settle({ ...approval, diff }, sessionID, undefined, call)
      }
      default:
        return undefined
    }
  })

  const onSpawn = Effect.fnUntraced(function* (sessionID: string, callID: string) {
    const call = running.get(keyOf(sessionID, callID))
    if (!call?.approval) return UNKNOWN_CALL
    const { approval, outside, placed } = call
    if (call.passed !== approval.subject) {
      const ruling = rulingOn(rulesOfSession.get(sessionID) ?? [], "bash", [approval.subject])
      const refusal = yield* settle(approval, sessionID, strictest([ruling, ...outside, undefined]), call)
      if (refusal !== undefined) return refusal
    }
    return { text: placed && (yield* placed.launcher) }
  })

  /** OpenCode reads its instruction files again for each model call, and a command may have turned one into a link. */
  const onModelCall = Effect.suspend((): Effect.Effect<Verdict> => {
    if (requests.bounds().level !== "sandbox") return Effect.succeed(undefined)
    return Effect.match(checkInstructions(requests.bounds()), {
      onFailure: ({ message }) => message,
      onSuccess: () => ({ text: UNSANDBOXED_BRIEFING }),
    })
  })

  /** Answers one of OpenCode's own requests, by `post`. */
  const onRequest = Effect.fnUntraced(function* (asked: PermissionAsked, post: (body: object) => Effect.Effect<void>) {
    const { sessionID, permission, patterns } = asked
    const call = running.get(keyOf(sessionID, asked.tool?.callID))
    const rules = rulesOfSession.get(sessionID) ?? []
    const approval = approvalOfRequest(asked, requests.bounds().cwd, call?.approval)
    const once = post({ reply: "once" })
    if (call?.approved === approval.subject) return yield* once
    const ruling =
      permission === "bash"
        ? yield* rulingOnCommand(rules, approval.subject, patterns)
        : rulingOn(rules, permission, patterns)
    if (permission === "external_directory" && call?.approval) {
      call.outside.push(ruling)
      // A read has been judged already, and an edit or a command is about to be.
      if (call.approval.access !== "read" || ruling !== "ask") return yield* once
    }
    const overall = strictest([
      ruling,
      ...(permission === "bash" || permission === "edit" ? (call?.outside ?? []) : []),
    ])
    const answer: Answer = (reply, byPerson) => {
      record(call, approval, reply, byPerson)
      if (reply?._tag === "Approve") return once
      return post({ reply: "reject", message: reply?._tag === "Deny" ? reply.reason : undefined })
    }
    yield* requests.raise(
      asked.id,
      complete(approval, sessionID, overall),
      answer,
      overall === "allow",
      call?.placed?.again,
    )
  })

  return {
    /** Answers the plugin. */
    onHook: (hook: Hook): Effect.Effect<Verdict> => {
      if (hook.stage === "model") return onModelCall
      if (hook.stage === "call") return onCall(hook)
      if (hook.stage === "spawn") return onSpawn(hook.sessionID, hook.callID)
      return settle(approvalOfAttachments(hook.urls), hook.sessionID, undefined)
    },
    onRequest,
    onCallEnded: (sessionID: string, callID: string) => void running.delete(keyOf(sessionID, callID)),
  }
}
