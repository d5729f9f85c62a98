import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"

/** How to point one real agent CLI at the scripted model, with a throwaway home and a dummy key. */
export interface Agent {
  /** Its engine's id, and the name of its program. */
  readonly id: string
  /** Its own settings, by path within the home. */
  readonly files: (modelUrl: string) => Readonly<Record<string, string>>
  readonly env: (modelUrl: string, home: string) => Readonly<Record<string, string>>
  /** Lines for its table in the bridge's config. */
  readonly table?: string
  /** The arguments for one turn from a terminal. */
  readonly oneShot: (prompt: string) => ReadonlyArray<string>
}

const KEY = "dummy-key-for-the-scripted-model"

const claude: Agent = {
  id: "claude",
  files: () => ({ ".claude.json": JSON.stringify({ hasCompletedOnboarding: true }) }),
  env: (modelUrl, home) => ({
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_AUTOUPDATER: "1",
    CLAUDE_CODE_TMPDIR: join(home, "tmp"),
    // With the default of 10, a scripted failure is slow to surface.
    CLAUDE_CODE_MAX_RETRIES: "2",
    // The scripted model never searches for a tool, so all must be offered up front.
    ENABLE_TOOL_SEARCH: "false",
    CLAUDE_CODE_ENABLE_TODO_TOOLS: "1",
  }),
  table: "use_api_billing = true",
  oneShot: (prompt) => ["-p", prompt],
}

const codex: Agent = {
  id: "codex",
  files: (modelUrl) => ({
    ".codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
chatgpt_base_url = "${modelUrl}/backend-api"
model_providers.scripted = { name = "scripted", base_url = "${modelUrl}/v1", env_key = "SCRIPTED_KEY", wire_api = "responses" }
tools.update_plan.enabled = true
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false, daemon_auto_start = false, daemon_updates = false }
`,
  }),
  env: (_, home) => ({ CODEX_HOME: join(home, ".codex"), SCRIPTED_KEY: KEY }),
  oneShot: (prompt) => ["exec", prompt],
}

const opencode: Agent = {
  id: "opencode",
  files: (modelUrl) => {
    const model = {
      ...{ reasoning: true, attachment: true, modalities: { input: ["text", "image"], output: ["text"] } },
      ...{ cost: { input: 3, output: 15, cache_read: 0.3 }, limit: { context: 200_000, output: 8000 } },
    }
    const options = { baseURL: `${modelUrl}/v1`, apiKey: KEY }
    return {
      ".config/opencode/opencode.json": JSON.stringify({
        $schema: "https://opencode.ai/config.json",
        model: "scripted/model",
        enabled_providers: ["scripted"],
        share: "disabled",
        provider: { scripted: { npm: "@ai-sdk/openai-compatible", options, models: { model } } },
      }),
      // It fetches its plugin package unless the folder looks installed.
      ".config/opencode/node_modules/.keep": "",
      ".config/opencode/package-lock.json": JSON.stringify({
        packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } },
      }),
    }
  },
  env: () => ({
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
  }),
  oneShot: (prompt) => ["run", prompt],
}

const pi: Agent = {
  id: "pi",
  files: (modelUrl) => {
    const model = {
      ...{ id: "model", reasoning: true, input: ["text", "image"], contextWindow: 200_000, maxTokens: 8000 },
      cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 0 },
    }
    const scripted = { baseUrl: `${modelUrl}/v1`, api: "openai-completions", apiKey: KEY, models: [model] }
    const settings = { defaultProvider: "scripted", defaultModel: "model", retry: { baseDelayMs: 100 } }
    return {
      ".pi/agent/models.json": JSON.stringify({ providers: { scripted } }),
      ".pi/agent/settings.json": JSON.stringify(settings),
    }
  },
  env: () => ({ PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1", PI_TELEMETRY: "0" }),
  oneShot: (prompt) => ["--print", prompt],
}

const gemini: Agent = {
  id: "gemini",
  files: () => ({
    ".gemini/settings.json": JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    }),
  }),
  env: (modelUrl) => ({ GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: modelUrl }),
  table: "skip_trust = true",
  oneShot: (prompt) => ["--skip-trust", "-p", prompt],
}

/** Amp is not among them: it cannot be pointed at another model. */
export const AGENTS: ReadonlyArray<Agent> = [claude, codex, opencode, pi, gemini]

/** The folder on PATH that holds its program, if it is installed. */
export const folderOf = ({ id }: Agent): string | undefined =>
  process.env.PATH?.split(delimiter).find((folder) => existsSync(join(folder, id)))
