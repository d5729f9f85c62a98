import { GATE_CLIENT } from "../gate.ts"

/** The rule whose presence shows that the plugin has done its work. */
export const MARKER = "bash*"

/**
 * Runs inside OpenCode, and leaves every decision to us. It puts each tool call to the gate, with the user's own rules.
 *
 * It also makes OpenCode ask about every command and edit that those rules do not deny. The last matching rule wins,
 * and config that we pass in comes after the user's, which would turn their denials into questions. A plugin can put
 * our rules first instead. Their keys end in `*` so that they never merge with the user's own.
 */
export const PLUGIN = `
const send = ${GATE_CLIENT}
const all = (names, action) => names.map((name) => [name, action])
const patternsOf = (rule) => Object.entries(typeof rule === "string" ? { "*": rule } : rule)
const listed = (rules = {}) =>
  Object.entries(rules).flatMap(([name, rule]) => patternsOf(rule).map(([pattern, action]) => ({ name, pattern, action })))

const tighten = (rules = {}) =>
  Object.entries(rules).flatMap(([name, rule]) => {
    // Reading stays allowed, and our rules move to after this one.
    if (name === "*" && rule === "allow") return [[name, rule], ...all(["bash**", "edit**", "external_directory**"], "ask")]
    if (!/^(bash|edit)$|[*?]/.test(name)) return [[name, rule]]
    return [[name, Object.fromEntries(patternsOf(rule).map(([each, action]) => [each, action === "allow" ? "ask" : action]))]]
  })

export default {
  id: "untether",
  server: async ({ directory }, { gate }) => {
    const agentOfSession = new Map()
    const rulesOfAgent = new Map()
    let sharedRules = []
    const check = async (call) => {
      const refusal = await send(gate, { ...call, directory })
      if (refusal !== "") throw new Error(refusal)
    }
    return {
      config: async (config) => {
        sharedRules = listed(config.permission)
        config.permission = Object.fromEntries([...all(["${MARKER}", "edit*"], "ask"), ...tighten(config.permission)])
        config.agent = { plan: {}, explore: {}, ...config.agent }
        for (const [name, agent] of Object.entries(config.agent)) {
          rulesOfAgent.set(agent.name ?? name, listed(agent.permission))
          // Our rules come after these two agents' built-in deny rule.
          const ban = name === "plan" || name === "explore" ? [["edit***", "deny"]] : []
          agent.permission = Object.fromEntries([...tighten(agent.permission), ...ban])
        }
        config.experimental = { ...config.experimental, continue_loop_on_deny: true }
      },
      // An "@file" in a subagent's task is read without any tool call.
      "chat.message": async ({ sessionID }, { message, parts }) => {
        agentOfSession.set(sessionID, message.agent)
        const urls = parts.flatMap(({ url }) => (url?.startsWith("file:") ? [url] : []))
        if (urls.length > 0) await check({ stage: "attach", sessionID, urls })
      },
      "tool.execute.before": ({ tool, sessionID, callID }, { args }) => {
        const rules = [...sharedRules, ...(rulesOfAgent.get(agentOfSession.get(sessionID)) ?? [])]
        return check({ stage: "call", sessionID, callID, tool, args, rules })
      },
      "shell.env": async ({ sessionID, callID }, shell) => {
        if (callID) await check({ stage: "spawn", sessionID, callID })
        // With the password, a command could answer its own agent's requests.
        shell.env.OPENCODE_SERVER_PASSWORD = ""
        // That setting was meant for OpenCode's own npm, not the project's.
        shell.env.npm_config_fetch_retries = ""
      },
    }
  },
}
`
