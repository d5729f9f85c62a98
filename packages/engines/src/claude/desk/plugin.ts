import { join } from "node:path"
import { type Desk, type DeskAddress, deskStamp } from "@untether/core"
import { LINK, NODE_TRANSPORT, POLL_MILLIS } from "../../desk/client.ts"
import { configFolder } from "../about.ts"

/** The mod tells of turns, and takes prompts and interrupts. It has no Node APIs, and changes no event but an Esc that takes back a held request. */
const mod = (address: DeskAddress) => `// ${deskStamp(address)}
const linkTo = ${LINK}
const LONGEST = 20000
const slim = (value) => JSON.parse(JSON.stringify(value, (_, each) => (typeof each === "string" ? each.slice(0, LONGEST) : each)))
const blocksOf = ({ content }) =>
  content.flatMap((block) => (block.type === "text" ? [block] : block.type.startsWith("tool_") ? [slim(block)] : []))

export const register = (on) => {
  let link, cwd, turnId, isHeld = false
  const named = (sessionId) => {
    link.forget("session")
    link.report("session", { type: "session", sessionId, cwd })
  }

  on("session.start", async ($, e, next) => {
    // untether's own sessions load this too.
    if (!e.isInteractive || link) return next(e)
    cwd = e.cwd
    const showHeld = (held) => {
      if (held !== isHeld) $.ui.status(held ? "A subagent's request is on your phone. Press Esc to answer it here." : undefined)
      isHeld = held
    }
    link = linkTo({
      post: async (name, body) => {
        const init = { method: "POST", body, socketPath: ${JSON.stringify(address.socket)}, timeoutMs: ${2 * POLL_MILLIS} }
        const { ok, text } = await $.http.fetch("http://untether/claude/" + name, init)
        if (!ok) throw new Error(text)
        return JSON.parse(text)
      },
      sleep: (millis) => {
        showHeld(false)
        return $.clock.sleep(millis)
      },
      hello: () => ({}),
      obey: async ({ type, text, steer, held }) => {
        if (type === "held") return showHeld(held)
        if (type === "interrupt") return turnId && (await $.turn.abort({ turnId }))
        const { drop } = await $.prompt.submit({ text, asUser: true, wait: !steer })
        if (drop !== undefined) throw new Error(drop)
      },
    })
    named(await $.session.id())
    return next(e)
  })

  on("session.end", async ($, e, next) => {
    link?.forget("turn")
    link?.forget("session")
    link?.report("session", { type: "session.end" })
    // After \`/clear\` or \`/resume\` another session goes on, with no start of its own.
    if (link) $.clock.sleep(1000).then(async () => named(await $.session.id())).catch(() => {})
    return next(e)
  })

  on("turn.start", async ($, e, next) => {
    if (!link || e.agentId) return next(e)
    turnId = e.turnId
    named(await $.session.id())
    link.report("turn", { type: "turn.start", text: e.text.slice(0, LONGEST) })
    return next(e)
  })

  on("ui.key", { component: "Prompt", key: "escape" }, ($, e, next) => {
    if (!isHeld) return next(e)
    link.report("release", { type: "release" })
    link.forget("release")
    return {}
  })

  on("session.append", async ($, e, next) => {
    const { type } = e.message
    if (link && (e.door === "response" || e.door === "tool-result"))
      link.report("turn", { type, parent_tool_use_id: e.agentId, message: { content: blocksOf(e.message) } })
    return next(e)
  })

  on("turn.complete", async ($, e, next) => {
    if (!link || e.agentId) return next(e)
    turnId = undefined
    link.report("turn", { type: "turn.complete", answer: e.answer, reason: e.reason, model: e.usage?.model })
    link.end("session", "turn")
    return next(e)
  })
}
`

/** Runs while a dialog shows. If a worker hands over to another meanwhile, it asks that one, but it never keeps a subagent's dialog back for that. */
const hook = ({ socket }: DeskAddress) => `import { text } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
const { post } = (${NODE_TRANSPORT})(${JSON.stringify(socket)}, "claude")
const call = await text(process.stdin)
for (let tries = JSON.parse(call).agent_id ? 1 : 30; tries > 0; --tries && (await sleep(2000))) {
  const answer = await post("ask", call).catch(() => undefined)
  if (!answer) continue
  const { decision } = answer
  if (decision) console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision } }))
  break
}
`

/** Starts nothing for a headless run, or while untether is down. A missing Node must not show as an error. */
const LAUNCH = `[ "$CLAUDE_CODE_ENTRYPOINT" = cli ] && [ -S "$1" ] || exit 0
[ -x "$2" ] && exec "$2" "$3"
command -v node >/dev/null && exec node "$3"
exit 0`

const DAY_SECONDS = 86_400

export const plugin: Desk["plugin"] = (place, address) => {
  const root = join(configFolder(place), "skills", "untether")
  const script = join(root, "hooks", "ask.mjs")
  const json = (value: object) => `${JSON.stringify(value, null, 2)}\n`
  const args = ["-c", LAUNCH, "untether", address.socket, address.node, script]
  const PermissionRequest = [{ hooks: [{ type: "command", command: "sh", args, timeout: 7 * DAY_SECONDS }] }]
  return {
    root,
    files: [
      [join(root, "hooks", "register.js"), mod(address)],
      [script, hook(address)],
      [join(root, "hooks", "hooks.json"), json({ modules: ["./register.js"], hooks: { PermissionRequest } })],
      [
        join(root, ".claude-plugin", "plugin.json"),
        json({ name: "untether", version: "1.0.0", description: "Shares this terminal's session with your phone" }),
      ],
    ],
  }
}
