import { describe, expect, it } from "vitest"
import { PLUGIN } from "../src/opencode/plugin.ts"

type Rules = Record<string, string | Record<string, string>>
interface Config {
  permission?: Rules
  agent?: Record<string, { permission?: Rules }>
  mcp?: Record<string, object>
}

const { default: plugin } = await import(`data:text/javascript,${encodeURIComponent(PLUGIN)}`)

const matches = (text: string, pattern: string) => new RegExp(`^${pattern.replace(/\*+/g, ".*")}$`).test(text)

/** As OpenCode decides: all is allowed, then the top-level rules, then the agent's, and the last match wins. */
const decide = async (given: Config, agent: string, tool: string, subject: string, withholdAllowRules = false) => {
  const config = structuredClone(given)
  await (await plugin.server({}, { withholdAllowRules })).config(config)
  const rules = [config.permission, config.agent?.[agent]?.permission].flatMap((each) => Object.entries(each ?? {}))
  const actions = rules.flatMap(([name, rule]) =>
    Object.entries(typeof rule === "string" ? { "*": rule } : rule).flatMap(([pattern, action]) =>
      matches(tool, name) && matches(subject, pattern) ? [action] : [],
    ),
  )
  return actions.at(-1) ?? "allow"
}

describe("the OpenCode plugin", () => {
  const bash: Config = { permission: { bash: { "*": "allow", "rm *": "deny", "git status": "allow" } } }
  const anything: Config = { permission: { "*": "allow", bash: { "rm *": "deny" } }, mcp: { "git.hub": {} } }

  it.each<[Config, string, string, string, string]>([
    [{}, "build", "bash", "ls", "ask"],
    [{}, "general", "edit", "a", "ask"],
    [{}, "build", "read", "a", "allow"],
    [bash, "build", "bash", "ls", "ask"],
    [bash, "general", "bash", "rm a", "deny"],
    [bash, "build", "bash", "git status", "allow"],
    [anything, "build", "bash", "ls", "ask"],
    [anything, "build", "bash", "rm a", "deny"],
    [anything, "build", "read", "a", "allow"],
    [anything, "build", "git_hub_merge", "*", "ask"],
    [anything, "build", "external_directory", "/etc", "ask"],
    [anything, "plan", "edit", "a", "deny"],
    [anything, "explore", "git_hub_merge", "*", "deny"],
    [{ permission: { "*": "deny" } }, "build", "bash", "ls", "deny"],
    [{ permission: { edit: "deny" } }, "build", "edit", "a", "deny"],
    [{ agent: { mine: { permission: { edit: "allow" } } } }, "mine", "edit", "a", "ask"],
  ])("under %j, %s using %s on %s gets %s", async (config, agent, tool, subject, expected) => {
    expect(await decide(config, agent, tool, subject)).toBe(expected)
  })

  it("withholds the user's allow rules when told to", async () => {
    expect(await decide(bash, "build", "bash", "git status", true)).toBe("ask")
  })

  it("keeps the port's password from commands", async () => {
    const shell = { env: {} }
    await (await plugin.server({}, {}))["shell.env"]({}, shell)
    expect(shell.env).toEqual({ OPENCODE_SERVER_PASSWORD: "", npm_config_fetch_retries: "" })
  })
})
