import { join } from "node:path"
import { type Desk, type DeskAddress, deskStamp } from "@untether/core"
import { LINK, NODE_TRANSPORT } from "../desk/client.ts"
import { agentDir } from "./about.ts"

const extension = (address: DeskAddress) => `// ${deskStamp(address)}
const linkTo = ${LINK}
const transport = (${NODE_TRANSPORT})(${JSON.stringify(address.socket)}, "pi")
const words = (content) => (Array.isArray(content) ? content.filter(({ type }) => type === "text") : content)

export default (pi) => {
  let link, context
  const on = (type, shape) =>
    pi.on(type, (event, ctx) => {
      if (!link) return
      context = ctx
      const fields = shape(event, ctx)
      if (fields) link.report("turn", { type, ...fields })
      if (type === "agent_settled") link.end("turn")
    })

  const obey = ({ type, text, images }) => {
    if (type === "interrupt") return void context.abort()
    const content = images.length > 0 ? [{ type: "text", text }, ...images.map((image) => ({ type: "image", ...image }))] : text
    // Without this option, a Pi that is busy drops the text.
    pi.sendUserMessage(content, { deliverAs: "steer" })
  }

  pi.on("session_start", (_event, ctx) => {
    // untether's own sessions load this too.
    if (ctx.mode !== "tui") return
    context = ctx
    const hello = { sessionId: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, title: pi.getSessionName?.() }
    link = linkTo({ ...transport, hello: () => hello, obey })
  })
  pi.on("session_shutdown", () => {
    link?.close()
    link = undefined
  })

  on("before_agent_start", ({ prompt }, { model }) => ({ prompt, model: model && \`\${model.provider}/\${model.id}\` }))
  on("agent_start", () => ({}))
  on("agent_settled", ({ aborted }) => ({ aborted }))
  on("message_end", ({ message }) => message.role === "assistant" && { message: { ...message, content: words(message.content) } })
  on("tool_execution_start", ({ toolCallId, toolName, args }) => ({ toolCallId, toolName, args }))
  on("tool_execution_end", ({ toolCallId, isError, result }) => ({ toolCallId, isError, result: { content: words(result?.content) } }))
  on("ui_prompt_start", ({ title }) => ({ title }))
  on("ui_prompt_end", () => ({}))
}
`

export const plugin: Desk["plugin"] = (place, address) => {
  const root = join(agentDir(place, { extra_args: [] }), "extensions", "untether.js")
  return { root, files: [[root, extension(address)]] }
}
