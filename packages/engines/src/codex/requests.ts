import { type Approval, answerTo, type Reply, type Request, type RpcId } from "@untether/core"
import { Schema } from "effect"
import { parseElicitation } from "../elicitation.ts"
import { keyed, maybe } from "../fields.ts"
import { bareCommand } from "./items.ts"
import { reasonWithoutPrelude } from "./prelude.ts"
import type { Change, Config, ServerRequest } from "./schema.ts"
import type { State } from "./translate.ts"

export const requestId = (id: RpcId) => `request-${id}`

/** What Codex asks, and how a reply is put to it. */
interface ParsedRequest {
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

/** How Codex words a request that one of the user's `prompt` rules caused. */
const BY_RULE = /` requires approval( by policy$|: )/

/** The request names its tool only in its message. */
const mcpAlwaysAsks = ({ mcp_servers }: Config, server: string, message: string) => {
  const { tools = {}, default_tools_approval_mode } = mcp_servers?.[server] ?? {}
  const own = Object.entries(tools).find(([name]) => message.includes(`"${name}"`))?.[1].approval_mode
  return (own ?? default_tools_approval_mode) === "prompt"
}

/** A form with nothing to fill in, which is how a call to an MCP tool asks. */
const isConsent = Schema.is(Schema.Struct({ properties: maybe(keyed(Schema.Never)) }))

/** Nothing if it cannot be asked in a chat. */
export const parseRequest = (
  { method, params }: ServerRequest,
  state: State,
  config: Config,
): ParsedRequest | undefined => {
  const approval = (
    fields: Omit<Approval, "kind">,
    result = (approved: boolean): unknown => ({ decision: approved ? "accept" : "decline" }),
  ): ParsedRequest => ({
    request: { kind: "approval", ...fields, subagent: params.threadId !== state.threadId },
    result: (reply) => result(reply._tag === "Approve"),
  })

  switch (method) {
    case "item/commandExecution/requestApproval": {
      const { command, networkApprovalContext: network, additionalPermissions: more } = params
      const rule = BY_RULE.test(params.reason ?? "") || undefined
      const reason = params.reason?.endsWith("requires approval by policy")
        ? undefined
        : reasonWithoutPrelude(params.reason)
      const subject = lines(network?.host, command && bareCommand(command), more && JSON.stringify(more))
      // A grant for a command must not cover the same words with more rights, or typed into a running program.
      const tool = network ? "Network" : more ? "Permissions" : params.kind === "writeStdin" ? "Input" : "Shell"
      return approval({
        tool,
        access: tool === "Shell" ? "command" : "other",
        subject,
        folder: params.cwd,
        reason,
        rule,
      })
    }
    case "item/fileChange/requestApproval": {
      const changes = state.edits.get(params.itemId) ?? []
      const paths = [...changes.flatMap(({ path, kind }) => [path, kind.move_path]), params.grantRoot].filter(
        (path) => path !== undefined,
      )
      const diff = changes.map(diffOf).join("")
      const deleted = changes.flatMap(({ path, kind }) => (kind.type === "delete" ? [path] : []))
      const touches = {
        paths,
        deletes: deleted.length > 0 ? deleted : undefined,
        opaque: changes.length === 0 || undefined,
      }
      return approval({
        tool: "Edit",
        access: "edit",
        subject: paths.join("\n"),
        ...touches,
        diff,
        reason: params.reason,
      })
    }
    case "item/permissions/requestApproval":
      return approval(
        { tool: "Permissions", access: "other", subject: JSON.stringify(params.permissions), reason: params.reason },
        (approved) => ({ permissions: approved ? params.permissions : {}, scope: "turn" }),
      )
    case "mcpServer/elicitation/request": {
      const { serverName: server, message = "", url, requestedSchema: form } = params
      if (!isConsent(form)) return parseElicitation({ server, message, url, form })
      const subject = lines(message, JSON.stringify(params._meta?.tool_params))
      const rule = mcpAlwaysAsks(config, server, message) || undefined
      const opaque = params._meta?.tool_params === undefined || undefined
      return approval({ tool: server, access: "other", subject, rule, opaque }, (approved) =>
        approved ? { action: "accept", content: {} } : { action: "decline" },
      )
    }
    case "item/tool/requestUserInput": {
      const questions = params.questions.map(({ question, options = [], isSecret }) => ({
        text: question,
        options,
        secret: isSecret || undefined,
      }))
      const answers = (reply: Reply) =>
        params.questions.map(({ id }, index) => [id, { answers: answerTo(index, reply) }])
      return {
        request: { kind: "question", questions },
        result: (reply) => ({ answers: Object.fromEntries(answers(reply)) }),
      }
    }
  }
}
