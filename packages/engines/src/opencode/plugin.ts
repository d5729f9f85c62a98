import { GATE_CLIENT } from "../gate.ts"
import { UNSANDBOXED_PARAMETER } from "../sandbox/briefing.ts"

/** The rule whose presence shows that the plugin has done its work. */
export const MARKER = "bash*"

/** OpenCode gives a plugin no JSON schema to add to, so this restates the shell tool's own parameters. */
const SHELL_PARAMETERS = {
  type: "object",
  properties: {
    command: { type: "string", description: "The command to run" },
    timeout: { type: "integer", description: "A time limit, in milliseconds" },
    workdir: { type: "string", description: "Where to run it, if not in the project. Use this instead of `cd`" },
    unsandboxed: UNSANDBOXED_PARAMETER,
  },
  required: ["command"],
}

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

const nameOf = (path) => path.split("/").at(-1)
/** The shell that OpenCode would have chosen. */
const usualShell = (chosen = process.env.SHELL) =>
  chosen && !/^(fish|nu)$/.test(nameOf(chosen)) && globalThis.Bun?.which(chosen) || "bash"

export default {
  id: "untether",
  server: async ({ directory }, { gate, shell: ourShell, snapshotsTurns }) => {
    const agentOfSession = new Map()
    const rulesOfAgent = new Map()
    let sharedRules = []
    let theirShell
    let usesOurShell = false
    /** The sessions that have run a command in the sandbox. */
    const sandboxed = new Set()
    const check = async (call) => {
      const { refusal, text } = await send(gate, { ...call, directory })
      if (refusal !== "") throw new Error(refusal)
      return text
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
        // Its own snapshots go over the whole repository before and after each call to the model.
        if (snapshotsTurns) config.snapshot ??= false
        if (config.shell !== ourShell) theirShell = usualShell(config.shell || undefined)
        config.shell = ourShell
      },
      // The description names the shell that the tool really uses, which is another if ours could not be found.
      "tool.definition": async ({ toolID }, tool) => {
        if (toolID !== "bash" || !tool.description.includes(nameOf(ourShell))) return
        usesOurShell = true
        tool.description = tool.description.replaceAll(nameOf(ourShell), nameOf(theirShell))
        tool.jsonSchema = ${JSON.stringify(SHELL_PARAMETERS)}
      },
      "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
        if (!sessionID) return
        const { refusal, text } = await send(gate, { stage: "model", sessionID, directory })
        if (refusal !== "" && sandboxed.has(sessionID)) throw new Error(refusal)
        if (text) system[0] += "\\n\\n" + text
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
        const launcher = callID && (await check({ stage: "spawn", sessionID, callID }))
        if (launcher && !usesOurShell) throw new Error("Not run: OpenCode is not using untether's shell, so it cannot be sandboxed.")
        if (launcher) sandboxed.add(sessionID)
        shell.env.UNTETHER_SANDBOX = launcher || ""
        shell.env.UNTETHER_SHELL = theirShell
        // With the password, a command could answer its own agent's requests.
        shell.env.OPENCODE_SERVER_PASSWORD = ""
        // That setting was meant for OpenCode's own npm, not the project's.
        shell.env.npm_config_fetch_retries = ""
      },
    }
  },
}
`
