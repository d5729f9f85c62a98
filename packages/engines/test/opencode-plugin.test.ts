import { execFileSync } from "node:child_process"
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { makeGate } from "../src/gate.ts"
import { PLUGIN } from "../src/opencode/plugin.ts"
import { Hook } from "../src/opencode/schema.ts"
import { SHELL } from "../src/opencode/shell.ts"

type Rules = Record<string, string | Record<string, string>>
interface Config {
  permission?: Rules
  agent?: Record<string, { permission?: Rules }>
}

const { default: plugin } = await import(`data:text/javascript,${encodeURIComponent(PLUGIN)}`)

const matches = (text: string, pattern: string) => new RegExp(`^${pattern.replace(/\*+/g, ".*")}$`).test(text)

/** As OpenCode decides: all is allowed, then the top-level rules, then the agent's, and the last match wins. */
const decide = async (given: Config, agent: string, tool: string, subject: string) => {
  const config = structuredClone(given)
  await (await plugin.server({}, {})).config(config)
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
  const anything: Config = { permission: { "*": "allow", bash: { "rm *": "deny" } } }

  it.each([
    { own: undefined, snapshotsTurns: true, snapshot: false },
    { own: true, snapshotsTurns: true, snapshot: true },
    { own: undefined, snapshotsTurns: undefined, snapshot: undefined },
  ])("turns OpenCode's snapshots off only where we take our own, and the user has not chosen: %o", async (each) => {
    const config = { snapshot: each.own }
    await (await plugin.server({}, { snapshotsTurns: each.snapshotsTurns })).config(config)
    expect(config.snapshot).toBe(each.snapshot)
  })

  it.each<[Config, string, string, string, string]>([
    [{}, "build", "bash", "ls", "ask"],
    [{}, "general", "edit", "a", "ask"],
    [{}, "build", "read", "a", "allow"],
    [bash, "build", "bash", "ls", "ask"],
    [bash, "general", "bash", "rm a", "deny"],
    [bash, "build", "bash", "git status", "ask"],
    [anything, "build", "bash", "ls", "ask"],
    [anything, "build", "bash", "rm a", "deny"],
    [anything, "build", "read", "a", "allow"],
    [anything, "build", "external_directory", "/etc", "ask"],
    [anything, "plan", "edit", "a", "deny"],
    [anything, "explore", "edit", "a", "deny"],
    [{ permission: { "*": "deny" } }, "build", "bash", "ls", "deny"],
    [{ permission: { edit: "deny" } }, "build", "edit", "a", "deny"],
    [{ agent: { mine: { permission: { edit: "allow" } } } }, "mine", "edit", "a", "ask"],
  ])("under %j, %s using %s on %s gets %s", async (config, agent, tool, subject, expected) => {
    expect(await decide(config, agent, tool, subject)).toBe(expected)
  })

  it.scopedLive("puts calls, shells and attached files to the gate, with the user's rules as they wrote them", () =>
    Effect.gen(function* () {
      const seen: Array<Hook> = []
      const gate = yield* makeGate(Hook, (hook) => Effect.sync(() => (seen.push(hook) === 3 ? "No." : undefined)))
      yield* Effect.promise(async () => {
        const hooks = await plugin.server({ directory: "/p" }, { gate })
        const call = { sessionID: "s", callID: "c" }
        await hooks.config({ permission: { bash: "allow" }, agent: { mine: { permission: { edit: { a: "ask" } } } } })
        const parts = [{}, { url: "data:," }, { url: "file:///a" }]
        await hooks["chat.message"](call, { message: { agent: "mine" }, parts })
        await hooks["tool.execute.before"]({ ...call, tool: "bash" }, { args: { command: "> a" } })
        await expect(hooks["shell.env"](call, { env: {} })).rejects.toThrow("No.")
      })
      const rules = [
        { name: "bash", pattern: "*", action: "allow" },
        { name: "edit", pattern: "a", action: "ask" },
      ]
      expect(seen).toMatchObject([{ urls: ["file:///a"] }, { args: { command: "> a" }, rules }, { stage: "spawn" }])
    }),
  )

  it("keeps the port's password from commands", async () => {
    const shell = { env: {} }
    await (await plugin.server({}, {}))["shell.env"]({}, shell)
    expect(shell.env).toMatchObject({ OPENCODE_SERVER_PASSWORD: "", npm_config_fetch_retries: "" })
  })

  it.scopedLive("hands a launcher to our shell, and refuses the command if OpenCode is using another", () =>
    Effect.gen(function* () {
      const gate = yield* makeGate(Hook, () => Effect.succeed({ text: "env INSIDE='it is'" }))
      yield* Effect.promise(async () => {
        const hooks = await plugin.server({ directory: "/p" }, { gate, shell: "/ours/a1.sh" })
        const [call, shell] = [{ sessionID: "s", callID: "c" }, { env: {} }]
        await hooks.config({})
        await hooks["tool.definition"]({ toolID: "bash" }, { description: "Shell: bash" })
        await expect(hooks["shell.env"](call, shell)).rejects.toThrow("cannot be sandboxed")
        const tool = { description: "Shell: a1.sh" }
        await hooks["tool.definition"]({ toolID: "bash" }, tool)
        expect(tool).toMatchObject({ description: "Shell: bash", jsonSchema: { properties: { unsandboxed: {} } } })
        await hooks["shell.env"](call, shell)
        const options = { env: { PATH: process.env.PATH, ...shell.env }, encoding: "utf8" } as const
        expect(execFileSync("sh", ["-c", SHELL, "sh", "-c", 'echo "$INSIDE$UNTETHER_SANDBOX"'], options)).toBe(
          "it is\n",
        )
      })
    }),
  )
})
