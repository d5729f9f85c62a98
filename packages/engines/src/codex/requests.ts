import type { Approval, Reply, Request } from "@untether/core"
import { bareCommand } from "./items.ts"
import type { Change, ServerRequest } from "./schema.ts"
import type { State } from "./translate.ts"

/** What Codex asks, and how a reply is put to it. */
export interface Asked {
  readonly request: Request
  readonly result: (reply: Reply) => unknown
}

const diffOf = ({ path, kind, diff }: Change) => {
  if (kind.type === "update") return `--- ${path}\n+++ ${kind.move_path ?? path}\n${diff}`
  const lines = diff === "" ? [] : diff.replace(/\n$/, "").split("\n")
  const marked = (mark: string) => lines.map((line) => `${mark}${line}\n`).join("")
  return kind.type === "add"
    ? `--- /dev/null\n+++ ${path}\n@@ -0,0 +1,${lines.length} @@\n${marked("+")}`
    : `--- ${path}\n+++ /dev/null\n@@ -1,${lines.length} +0,0 @@\n${marked("-")}`
}

const lines = (...parts: ReadonlyArray<string | false | undefined>) => parts.filter(Boolean).join("\n")

export const askedBy = ({ method, params }: ServerRequest, state: State, cwd: string): Asked => {
  const approval = (
    fields: Omit<Approval, "kind">,
    result = (approved: boolean): unknown => ({ decision: approved ? "accept" : "decline" }),
  ): Asked => ({
    request: { kind: "approval", ...fields, subagent: params.threadId !== state.threadId },
    result: (reply) => result(reply._tag === "Approve"),
  })

  switch (method) {
    case "item/commandExecution/requestApproval": {
      const { command, networkApprovalContext: network, additionalPermissions: more } = params
      const reason = lines(params.reason, params.cwd && params.cwd !== cwd && `It runs in ${params.cwd}`) || undefined
      const subject = lines(network?.host, command && bareCommand(command), more && JSON.stringify(more))
      // A grant for a command must not cover the same words with more rights, or typed into a running program.
      const tool = network ? "Network" : more ? "Permissions" : params.kind === "writeStdin" ? "Input" : "Shell"
      return approval({ tool, access: tool === "Shell" ? "command" : "other", subject, reason })
    }
    case "item/fileChange/requestApproval": {
      const changes = state.edits.get(params.itemId) ?? []
      const paths = [...changes.flatMap(({ path, kind }) => [path, kind.move_path]), params.grantRoot].filter(
        (path) => path !== undefined,
      )
      const diff = changes.map(diffOf).join("")
      return approval({ tool: "Edit", access: "edit", subject: paths.join("\n"), paths, diff, reason: params.reason })
    }
    case "item/permissions/requestApproval":
      return approval(
        { tool: "Permissions", access: "other", subject: JSON.stringify(params.permissions), reason: params.reason },
        (approved) => ({ permissions: approved ? params.permissions : {}, scope: "turn" }),
      )
    case "mcpServer/elicitation/request": {
      const subject = lines(params.message, JSON.stringify(params._meta?.tool_params))
      return approval({ tool: params.serverName, access: "other", subject }, (approved) =>
        approved ? { action: "accept", content: {} } : { action: "decline" },
      )
    }
    case "item/tool/requestUserInput": {
      const questions = params.questions.map(({ question, options = [] }) => ({ text: question, options }))
      const answers = (reply: Reply) =>
        params.questions.map(({ id }, index) => [id, { answers: answerTo(index, reply) }])
      return {
        request: { kind: "question", questions },
        result: (reply) => ({ answers: Object.fromEntries(answers(reply)) }),
      }
    }
  }
}

const answerTo = (index: number, reply: Reply): ReadonlyArray<string> =>
  reply._tag === "Answer" ? (reply.answers[index] ?? []) : reply._tag === "Deny" && reply.reason ? [reply.reason] : []

/** Newer models ask without waiting, and take the answer as one more message. */
export const answerInWords = (request: Request, reply: Reply): string =>
  (request.kind === "question" ? request.questions : [])
    .map(({ text }, index) => `${text}\n${answerTo(index, reply).join(", ") || "(no answer)"}`)
    .join("\n\n")
