import type { Host, Launch, Level, SessionOptions, Settings } from "@untether/core"
import { type Options, SKIP_PERMISSIONS } from "./options.ts"

/**
 * In `default` the CLI asks, and the policy answers. `acceptEdits` would pass commands such as `rm` and `sed -i` unseen,
 * and `bypassPermissions` refuses to run as root and cannot be entered live.
 */
const MODE: Readonly<Record<Level, string>> = {
  plan: "plan",
  ask: "default",
  edits: "default",
  sandbox: "default",
  auto: "auto",
  full: "default",
}

export const modeFor = ({ level }: Settings): string => MODE[level]

const ALLOW_FLAG = /^--allowed(Tools|-tools)(=|$)/

const withoutAllowRules = (args: ReadonlyArray<string>) => {
  let inRules = false
  return args.filter((argument) => {
    if (argument.startsWith("-")) inRules = ALLOW_FLAG.test(argument)
    return !inRules
  })
}

/** The config's own flags, less what would allow more than these settings do. */
export const configuredArguments = (options: Options, { level, strict }: Settings): ReadonlyArray<string> => {
  const rules = [options.allowed_tools ?? []].flat().join(",")
  const extra = (options.extra_args ?? []).filter((argument) => argument !== SKIP_PERMISSIONS)
  const args = [...(rules ? [`--allowedTools=${rules}`] : []), ...extra]
  return level === "plan" || (level === "ask" && strict) ? withoutAllowRules(args) : args
}

export const PROTOCOL = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]

export const launchIn = (options: Options, host: Host, cwd: string, args: ReadonlyArray<string>): Launch => ({
  command: "claude",
  args,
  cwd,
  env: {
    CLAUDE_ENABLE_STREAM_WATCHDOG: "1",
    CLAUDE_STREAM_IDLE_TIMEOUT_MS: String(options.stream_idle_timeout_ms ?? 300_000),
    MAX_MCP_OUTPUT_TOKENS: "12000",
    CLAUDE_CODE_ENABLE_TODO_TOOLS: "1",
    ...host.env,
    CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: "1",
    // Without this, the terminal's `--continue` and its picker hide our sessions.
    CLAUDE_CODE_ENTRYPOINT: "untether",
    // An API key outranks a subscription, so a key left in the environment would be billed.
    ...(options.use_api_billing ? {} : { ANTHROPIC_API_KEY: undefined }),
  },
})

/** Each value is joined to its flag, so that none can be read as a flag itself. */
const flag = (name: string, value: string | number | undefined) => (value === undefined ? [] : [`--${name}=${value}`])

/** The desk's plugin does nothing in a headless run, and loading it slows the start. The user's own `--settings` wins. */
const withoutDeskPlugin = ({ extra_args = [] }: Options) =>
  extra_args.some((argument) => /^--settings(=|$)/.test(argument))
    ? []
    : flag("settings", JSON.stringify({ enabledPlugins: { "untether@skills-dir": false } }))

export const sessionArguments = (options: Options, { resume, fork, settings }: SessionOptions) => [
  ...PROTOCOL,
  "--include-partial-messages",
  ...configuredArguments(options, settings),
  ...flag("permission-prompt-tool", "stdio"),
  ...flag("permission-mode", modeFor(settings)),
  ...withoutDeskPlugin(options),
  ...flag("resume", resume),
  ...(resume && fork ? ["--fork-session"] : []),
  ...flag("model", settings.model),
  ...flag("effort", settings.reasoning),
  ...flag("max-budget-usd", settings.maxCostUsd),
]
