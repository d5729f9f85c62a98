import { join } from "node:path"
import type { Effect } from "effect"
import { wordsOf } from "./text.ts"

export type Variables = Readonly<Record<string, string | undefined>>

/** What one engine needs beyond the common allow-list. */
export interface EngineEnvironment {
  readonly prefixes?: ReadonlyArray<string>
  /** For what depends on other variables, such as the credentials of the cloud that the engine is set to use. */
  readonly keeps?: (name: string, all: Variables) => boolean
  /** Reads the engine's own config, and tells which variables it names. It is asked before each process starts. */
  readonly configured?: (place: {
    readonly env: Readonly<Record<string, string>>
    readonly home: string
  }) => Effect.Effect<(name: string) => boolean>
}

export interface Allowances {
  readonly names?: ReadonlyArray<string>
  readonly prefixes?: ReadonlyArray<string>
}

/** The XDG base folders. A variable that is empty counts as unset, as their specification says. */
export const xdgFolders = (env: Variables, home: string) => ({
  config: env.XDG_CONFIG_HOME || join(home, ".config"),
  data: env.XDG_DATA_HOME || join(home, ".local/share"),
  state: env.XDG_STATE_HOME || join(home, ".local/state"),
  cache: env.XDG_CACHE_HOME || join(home, ".cache"),
})

const NAMES = new Set(
  wordsOf(`
    PATH HOME USER LOGNAME SHELL TERM LANG TMPDIR TMP TEMP TZ CI NO_COLOR FORCE_COLOR COLORTERM CLICOLOR CLICOLOR_FORCE
    XDG_RUNTIME_DIR XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME
    PYTHONPATH PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONIOENCODING
    LD_LIBRARY_PATH DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH
    SSH_AUTH_SOCK SSH_AGENT_PID GIT_CONFIG_GLOBAL GIT_SSH_COMMAND PROJECT_ROOT DIRENV_DIR DO_NOT_TRACK
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR
    REQUESTS_CA_BUNDLE CURL_CA_BUNDLE AWS_CA_BUNDLE GIT_SSL_CAINFO GIT_SSL_CAPATH NIX_SSL_CERT_FILE CARGO_HTTP_CAINFO
    DENO_CERT GRPC_DEFAULT_SSL_ROOTS_FILE_PATH

    JAVA_HOME GOPATH GOROOT GOBIN CARGO_HOME RUSTUP_HOME VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT NVM_DIR VOLTA_HOME
    BUN_INSTALL DENO_INSTALL GEM_HOME GEM_PATH RBENV_ROOT ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR DOTNET_ROOT
    GRADLE_USER_HOME MAVEN_HOME ANDROID_HOME ANDROID_SDK_ROOT DEVELOPER_DIR SDKROOT HOMEBREW_PREFIX PKG_CONFIG_PATH

    ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL
    OPENAI_API_KEY OPENAI_BASE_URL OPENAI_MODEL OPENAI_ORG_ID OPENAI_ORGANIZATION OPENAI_PROJECT OPENAI_PROJECT_ID
    GOOGLE_API_KEY GOOGLE_CLOUD_PROJECT GOOGLE_CLOUD_LOCATION GOOGLE_APPLICATION_CREDENTIALS
    GEMINI_API_KEY XAI_API_KEY GROQ_API_KEY CEREBRAS_API_KEY DEEPSEEK_API_KEY MISTRAL_API_KEY FIREWORKS_API_KEY
    GITHUB_TOKEN GITHUB_PERSONAL_ACCESS_TOKEN GH_TOKEN CLOUDFLARE_API_TOKEN CLOUDFLARE_ACCOUNT_ID BWS_ACCESS_TOKEN`),
)
const PREFIXES = wordsOf("CLAUDE_ MCP_ MAX_MCP_ LC_ UV_ NPM_ PNPM_ NODE_ PIP_ UNTETHER_ DISABLE_")

/** The bridge's own settings, which can hold its token, and the marks of an agent that we may be running inside. */
const NEVER =
  /^(UNTETHER__|TAKOPI__|CLAUDECODE$|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID)$|CODEX_(SANDBOX|THREAD_ID))/i

/** The variables that an engine inherits: an allow-list, so that unrelated secrets stay out of an agent's reach. */
export const engineEnvironment = (
  all: Variables,
  own: EngineEnvironment = {},
  extra: Allowances = {},
): Record<string, string> => {
  const prefixes = [...PREFIXES, ...(own.prefixes ?? []), ...(extra.prefixes ?? [])]
  const allowed = (name: string) =>
    NAMES.has(name) ||
    extra.names?.includes(name) ||
    prefixes.some((prefix) => name.startsWith(prefix)) ||
    own.keeps?.(name, all)
  const kept = Object.entries(all).flatMap(([name, value]) =>
    value !== undefined && !NEVER.test(name) && allowed(name) ? [[name, value] as const] : [],
  )
  return { ...Object.fromEntries(kept), UNTETHER_SESSION: "1" }
}

const BOT_TOKEN = /^\d+:[\w-]{30,}$/
const CREDENTIAL = /(^|_)(API_?KEY|TOKEN|ACCESS_KEY(_ID)?|KEY)$|^AWS_(PROFILE|BEARER_TOKEN_BEDROCK)$/

/** The variables that pass a test, but never untether's own settings, or a bot token under any name. */
export const variablesWhere = (all: Variables, wanted: (name: string) => boolean): Record<string, string> =>
  Object.fromEntries(
    Object.entries(all).flatMap(([name, value]) =>
      value && wanted(name) && !NEVER.test(name) && !BOT_TOKEN.test(value.trim()) ? [[name, value] as const] : [],
    ),
  )

/** The names of what looks like a credential and is not passed on. */
export const withheldCredentials = (all: Variables, passed: Variables): ReadonlyArray<string> =>
  Object.keys(variablesWhere(all, (name) => CREDENTIAL.test(name) && !(name in passed))).sort()
