import { addUsage, retryNotice, type Usage } from "@untether/core"
import { Effect } from "effect"
import type { SideChannel, SideChannelContext } from "../acp/profile.ts"
import { COMPACTING } from "../compaction.ts"
import type { Sandbox } from "../sandbox/sandbox.ts"
import { makeApprovals } from "./approvals.ts"
import { replacedTools } from "./directory.ts"
import { questionOf } from "./questions.ts"
import type { ServerEvent, Step } from "./schema.ts"
import type { Server } from "./server.ts"

/** A turn's last events come over HTTP, so they can arrive after the prompt's response. This limits the wait. */
const LATE_EVENTS_TIMEOUT = "2 seconds"

const usageOf = ({ cost, tokens }: Step): Usage => ({
  costUsd: cost,
  inputTokens: tokens.input + tokens.cache.read + tokens.cache.write,
  outputTokens: tokens.output + tokens.reasoning,
  modelCalls: 1,
})

/**
 * What ACP leaves out, from OpenCode's port: questions, retries, summaries and the turn's own cost. Approvals all go
 * this way too, since over ACP a subagent's never arrive and a denial takes no reason.
 */
export const sideChannel = ({ api, listen, answerHooks }: Server, cwd: string, home: string, sandbox: Sandbox) =>
  Effect.fnUntraced(function* ({ sessionId, requests, report, callReported, repeatCancel, guard }: SideChannelContext) {
    const family = new Set([sessionId])
    const idle = yield* Effect.makeLatch(true)
    const approvals = makeApprovals(sessionId, requests, home, yield* Effect.cached(replacedTools(api, cwd)), sandbox)
    let summaries = new Set<string>()
    /** OpenCode goes on updating a prompt's message after its turn has ended. */
    const prompts = new Set<string>()
    let mark: string | undefined
    let usage: Usage = {}
    let notices = 0
    let errorStatus: number | undefined

    const notePrompt = (id: string) => {
      if (!prompts.has(id)) mark ??= id
      prompts.add(id)
    }

    const onEvent = ({ directory, payload: { type, properties } }: ServerEvent): Effect.Effect<void> => {
      const parent = type === "session.created" || type === "session.updated" ? properties.info.parentID : undefined
      if (parent !== undefined && family.has(parent)) family.add(properties.sessionID)
      if (!family.has(properties.sessionID)) return Effect.void
      switch (type) {
        case "permission.asked":
          return approvals.onRequest(properties, (body) =>
            api.post(`/permission/${properties.id}/reply`, directory, body),
          )
        case "question.asked": {
          const { request, put } = questionOf(properties)
          return requests.raise(properties.id, request, (reply) => {
            const [url, body] = put(reply)
            return api.post(url, directory, body)
          })
        }
        // One denial also rejects the session's other open requests.
        case "permission.replied":
        case "question.replied":
        case "question.rejected":
          return requests.withdraw(properties.requestID)
        case "session.status": {
          const { type: status, message = "", attempt } = properties.status
          if (status === "retry") return report(`notice-${++notices}`, retryNotice(message, { attempt }))
          if (properties.sessionID !== sessionId) return Effect.void
          // A cancel that comes before OpenCode is busy is lost.
          return status === "idle" ? idle.open : Effect.zipRight(idle.close, repeatCancel)
        }
        case "session.error":
          return Effect.sync(() => {
            if (properties.sessionID === sessionId) errorStatus = properties.error?.data?.statusCode
          })
        case "message.updated":
          if ("role" in properties.info)
            return Effect.sync(() => properties.sessionID === sessionId && notePrompt(properties.info.id))
          if (summaries.has(properties.info.id)) return Effect.void
          summaries.add(properties.info.id)
          return report(`notice-${++notices}`, COMPACTING)
        case "message.part.updated": {
          const { part } = properties
          if (part.type === "step-finish") {
            usage = addUsage(usage, usageOf(part))
            return report("usage", { kind: "usage", usage })
          }
          return Effect.sync(() => approvals.onCallEnded(properties.sessionID, part.callID))
        }
        default:
          return Effect.void
      }
    }

    /** The port can be ahead of ACP, and a request must follow the words that lead up to it. */
    const inOrder = (event: ServerEvent) => {
      const { type, properties } = event.payload
      const isRequest = (type === "permission.asked" || type === "question.asked") && properties.sessionID === sessionId
      const caughtUp = isRequest && properties.tool ? callReported(properties.tool.callID) : Effect.void
      return Effect.flatMap(caughtUp, () => onEvent(event))
    }

    yield* listen(guard(inOrder))
    yield* answerHooks(sessionId, approvals.onHook)
    return {
      beginTurn: Effect.suspend(() => {
        usage = {}
        mark = undefined
        errorStatus = undefined
        summaries = new Set()
        return idle.close
      }),
      endTurn: (ranToItsEnd) =>
        Effect.map(Effect.timeoutOption(ranToItsEnd ? idle.await : Effect.void, LATE_EVENTS_TIMEOUT), () => ({
          usage,
          status: errorStatus,
          mark,
        })),
      isSummary: (messageId) => summaries.has(messageId),
    } satisfies SideChannel
  })
