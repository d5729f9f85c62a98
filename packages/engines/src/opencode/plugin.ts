/** The rule whose presence shows that the plugin has done its work. */
export const GATE = "bash*"

/**
 * A plugin that makes OpenCode ask, so that we can decide. Its last matching rule wins, and config that we pass in
 * comes after the user's, which would turn their denials into questions. A plugin can put our rules first instead,
 * for every agent and subagent. The keys end in `*` so that they never merge with the user's own.
 */
export const PLUGIN = `
const HARMLESS = ["read", "grep", "glob", "list", "lsp", "skill", "task", "todowrite", "question", "websearch"]
const PATHS = ["edit", "external_directory"]
const all = (names, action) => names.map((name) => [name, action])

export default {
  id: "untether",
  server: async (_input, { withholdAllowRules }) => ({
    config: async (config) => {
      const mcp = Object.keys(config.mcp ?? {}).map((name) => name.replace(/[^\\w-]/g, "_") + "_**")
      const gates = all(["${GATE}", "edit*", "webfetch*", ...mcp], "ask")
      const withheld = (name, pattern) =>
        !HARMLESS.includes(name) &&
        (withholdAllowRules || PATHS.includes(name) || name === "*" || (name === "bash" && pattern === "*"))
      const tighten = (rules = {}) =>
        Object.entries(rules).flatMap(([name, rule]) => {
          // Reading stays allowed, and the gates move to after this rule.
          if (name === "*" && rule === "allow")
            return [[name, rule], ...[...gates, ["external_directory*", "ask"]].map(([gate, ask]) => [gate + "*", ask])]
          const patterns = Object.entries(typeof rule === "string" ? { "*": rule } : rule)
          const held = patterns.map(([each, action]) => [each, action === "allow" && withheld(name, each) ? "ask" : action])
          return [[name, Object.fromEntries(held)]]
        })

      config.permission = Object.fromEntries([...gates, ...tighten(config.permission)])
      config.agent = { plan: {}, explore: {}, ...config.agent }
      // The gates come after the bans that these two are born with.
      const bans = { plan: ["edit***"], explore: ["edit***", ...mcp.map((gate) => gate + "**")] }
      for (const [name, agent] of Object.entries(config.agent))
        agent.permission = Object.fromEntries([...tighten(agent.permission), ...all(bans[name] ?? [], "deny")])
      config.experimental = { ...config.experimental, continue_loop_on_deny: true }
    },
    // With the password, a command could answer its own agent's requests.
    "shell.env": async (_call, shell) => {
      shell.env.OPENCODE_SERVER_PASSWORD = ""
      // That setting was meant for OpenCode's own npm, not the project's.
      shell.env.npm_config_fetch_retries = ""
    },
  }),
}
`
