import { inspect } from "node:util"
import { describe, expect, it } from "@effect/vitest"
import { FastCheck as fc } from "effect"
import { aliasClash } from "../src/check-projects.ts"
import { modeOf, secretsOf } from "../src/config.ts"
import { loadTable } from "../src/load.ts"
import { parseToml } from "../src/read.ts"
import { leaves, withValue } from "../src/table.ts"
import { BOT, engines, load, PATH, refusal, sample, sampleNames } from "./support.ts"

const CRON = `${BOT}[[triggers.crons]]\nid = "a"\n`
const DAILY = `${CRON}schedule = "0 9 * * *"\nprompt = "go"\n`
const HOOK = '[[triggers.webhooks]]\nid = "a"\npath = "/a"\n'
const OPEN_HOOK = `${HOOK}auth = "none"\nprompt_template = "go"\n`

describe("files of Python untether and takopi", () => {
  it.each(sampleNames)("%s loads, the same when saved on Windows, and shows no secret", (name) => {
    const loaded = load(sample(name))
    expect(loaded.warnings).toHaveLength(name === "untether-project-chats.toml" ? 1 : 0)
    expect(load(`\uFEFF${sample(name).replaceAll("\n", "\r\n")}`)).toEqual(loaded)
    expect(inspect(loaded.config.telegram)).not.toContain("FAKE")
    const written = Array.from(sample(name).matchAll(/"([^"]*FAKE-[^"]*)"/g), ([, secret]) => secret)
    expect(secretsOf(loaded.config).toSorted()).toEqual(written.toSorted())
  })

  it.each(["assistant", "workspace", "handoff"])("the wizard's %s mode is recognised", (mode) => {
    expect(modeOf(load(sample(`untether-wizard-${mode}.toml`)).config)).toBe(mode)
  })

  it("reads the oldest layout, where today's keys win", () => {
    expect(load(sample("legacy-flat.toml")).config.chat).toMatchObject({
      chat_id: "111111",
      allowed_user_ids: ["111111"],
      topics: { enabled: true, scope: "projects" },
    })
    const { chat } = load(`chat_id = 8\n${BOT}topics = { mode = "multi_project_chat", scope = "all" }`).config
    expect([chat.chat_id, chat.topics.scope]).toEqual(["7", "all"])
  })

  it("takes numbers and booleans in quotes", () => {
    const { config } = load(`watch_config = "false"\n${BOT}[cost_budget]\nenabled = "true"\nmax_cost_per_run = "2.5"`)
    expect(config).toMatchObject({ watch_config: false, cost_budget: { enabled: true, max_cost_per_run: 2.5 } })
  })

  it("merges both spellings of an engine's table, and makes paths absolute", () => {
    const { config, warnings } = load(sample("untether-project-chats.toml"))
    expect(config.engines.pi).toEqual({ model: "example-model", provider: "openai-codex" })
    expect(config.projects["field-notes"]).toEqual({
      alias: "Field-Notes",
      path: "/etc/notes",
      worktrees_dir: "/etc/notes/.worktrees",
      default_engine: "pi",
      chat_id: "-1000000000003",
    })
    expect(config.projects.shop?.path).toBe("/home/me/code/shop")
    expect(config.projects.constructor).toBeUndefined()
    expect(warnings[0]).toContain("meant `plan-auto`")
  })
})

describe("a wrong value", () => {
  it.each([
    [`${BOT}[progress]\nmax_actions = 99`, "`progress.max_actions` must be an integer from 0 to 50"],
    [`${BOT}session_mode = "loud"`, "session_mode` must be one of `stateless`, `chat`"],
    [`${BOT}voice_transcription_model = "  "`, "must be a string that is not blank"],
    [`${BOT}voice_transcription_api_key = "FAKE-\\n-key"`, "api_key` must be a string on one line"],
    [`${BOT}voice_transcription_url_allowlist = ["lan"]`, "allowlist` must be a list of IP addresses"],
    [`${BOT}api_base_url = "localhost:8081"`, "must be an `http` or `https` URL"],
    [`${BOT}allowed_user_ids = ["@me"]`, "allowed_user_ids` must be numeric"],
    [`${BOT}files.uploads_dir = "../out"`, "must be a relative path"],
    [`${BOT}topics.mode = "other"`, "topics.mode` must be `multi_project_chat`"],
    [BOT.replace("= 7", "= -7"), "allowed_user_ids` must list who is obeyed"],
    [BOT.replace("bot_token", "bot_tokn"), "Did you mean `bot_token`?"],
    [`footer = "FAKE-x"\n${BOT}`, "`footer` must be a table"],
    [`engines = 1\n${BOT}`, "`engines` must be a table"],
    [`default_engine = "cluade"\n${BOT}`, "`default_engine` must be one of `claude`"],
    [`${BOT}[codex]\nextra_args = "FAKE-x"`, "`engines.codex.extra_args` is not valid"],
    [`${BOT}[codex]\npermissions = "all"`, "`engines.codex.permissions` must be one of"],
    [`${BOT}[projects.a]\nchat_id = 2`, "`projects.a.path` is missing"],
    [`${BOT}[projects.a]\npath = "."\nchat_id = "a"`, "`projects.a.chat_id` must be numeric"],
    [`${BOT}[triggers.crons]\nid = "a"`, "double brackets"],
    [`${CRON}schedule = "61 * * * *"`, "`triggers.crons.0.schedule` must be five cron fields"],
    [`${CRON}schedule = "0 0 9 * * *"`, "must be five cron fields"],
    [`${CRON}schedule = "0 9 * * *"`, "`triggers.crons.0.prompt` is missing"],
    [`${DAILY}timezone = "Mars/Base"`, "must be an IANA time zone"],
    [`${DAILY}fetch = { type = "http_get" }`, "`triggers.crons.0.fetch.url` is missing"],
    [`${BOT}${HOOK}prompt_template = "go"`, "`triggers.webhooks.0.secret` is missing"],
    [`${BOT}${HOOK}secret = "FAKE-x"\naction = "file_write"`, "file_path` is missing"],
    [`${BOT}${OPEN_HOOK}${OPEN_HOOK}`, "`triggers.webhooks.1.path` repeats"],
    [`${BOT}${OPEN_HOOK.replace("/a", "/health")}`, "but not `/health`"],
    ["\nbot_token = 100000:FAKE-token", "is not valid TOML at line 2 (`bot_token`)"],
    ["watch_config\u00A0= true", "no-break space"],
    [`${BOT}bot_token = "FAKE-again"`, "Cannot redefine"],
  ])("is named with its file (%#)", (text, expected) => {
    const message = refusal(text)
    expect(message).toContain(expected)
    expect(message).toContain(PATH)
    expect(message).not.toContain("FAKE")
  })

  it("is never quoted and never throws, whichever key holds it", () => {
    const parsed = parseToml(sample("untether-kitchen-sink.toml"), PATH)
    const table = parsed._tag === "Right" ? parsed.right : {}
    const keys = leaves(table).flatMap(([key]) => key.map((_, depth) => key.slice(0, depth + 1)))
    const values = ["FAKE-x", ["FAKE-x"], [["FAKE-x"]], { a: "FAKE-x" }, [{ a: "FAKE-x" }], -1.5, true, new Date(0)]
    fc.assert(
      fc.property(fc.constantFrom(...keys), fc.constantFrom<unknown>(...values), (key, value) => {
        const result = loadTable(withValue(table, key, value), PATH, { engines })
        expect(result._tag === "Left" ? result.left.message : result.right.warnings.join()).not.toMatch(/FAKE/i)
      }),
      { seed: 1, numRuns: 300 },
    )
  })
})

describe("a warning", () => {
  it.each([
    [`${BOT}[progress]\nmax_action = 1`, "Did you mean `max_actions`?"],
    [`${BOT}[cluade]\nmodel = "a"`, "Did you mean `claude`?"],
    [`${BOT}[engines.cluade]\nmodel = "a"`, "names no engine, and is ignored. Did you mean `claude`?"],
    [`${BOT}[pi]\npermision = "ask"`, "Did you mean `permissions`?"],
    [`${BOT}watch_config = true`, "It belongs above the first table."],
    [`session_mode = "chat"\n${BOT}`, "It belongs in `[transports.telegram]`."],
    [`${DAILY}runonce = true`, "`triggers.crons.0.runonce` is not known"],
    [`${BOT}[pi]\nmodel = 1`, "`engines.pi.model` is not valid"],
    [`${BOT}[engines.My-Agent]\nacp = ["a"]`, "needs another name"],
    [`${BOT}allow_any_user = true`, "anyone who can reach the bot"],
    [`default_project = "gone"\n${BOT}`, "is treated as unset"],
    [`${BOT}[projects.Pi]\npath = "."`, "an engine's name"],
    [`${BOT}[projects.new]\npath = "."`, "a command's name"],
    [`${BOT}[projects]\na.path = "."\nA.path = "."`, "`projects.A` is left out"],
    [`${BOT}[projects.a]\npath = "."\nchat_id = "7"`, "the main chat's"],
    [`${BOT}[projects.a]\npath = "."\ndefault_engine = "x"`, "`default_engine` is not known"],
    [`${DAILY}project = "gone"`, "names no known project"],
    [`${DAILY}permission_mode = "auto"\n[claude]\npermission_mode = "auto"`, "meant `plan-auto`"],
    [DAILY.replace("* * *", "30 2 *"), "a day that never comes"],
  ])("lets the file load (%#)", (text, expected) => {
    const { warnings, config } = load(text)
    expect(warnings).toEqual([expect.stringContaining(expected)])
    expect(config.default_project).toBeUndefined()
  })

  it("is not given for a name that is free", () => {
    expect([aliasClash("shop", ["pi"]), aliasClash(" ", [])]).toEqual([undefined, "its alias is empty"])
  })
})

describe("transports and engines", () => {
  it("the local chat needs no settings", () => {
    const { config } = load("", { overrides: { transport: "local", defaultEngine: "pi" } })
    expect(config).toMatchObject({ transport: "local", default_engine: "pi", telegram: undefined })
    expect(config.chat).toMatchObject({ allowed_user_ids: ["1"], session_mode: "chat", files: { enabled: true } })
    expect(config.chat).toMatchObject({ forward_coalesce_s: 0, files: { auto_put_mode: "prompt" } })
  })

  it("another transport has its own table, and ids of its own kind", () => {
    const { config, warnings } = load(`transport = "slack"\n${BOT}[transports.slack]\nchat_id = "C1"\nteam = "t"`)
    expect([config.chat.chat_id, config.chat.session_mode, warnings]).toEqual(["C1", "stateless", []])
    expect(config.transports).toEqual({ slack: { chat_id: "C1", team: "t" } })
  })

  it("a list of users outweighs allow_any_user", () => {
    expect(load(`${BOT}allow_any_user = true\nallowed_user_ids = [3]`).config.chat.allow_any_user).toBe(false)
  })

  it("an acp table declares an engine", () => {
    const { config, warnings } = load(`default_engine = "goose"\n${BOT}[goose]\nacp = ["goose", "acp"]`)
    expect([config.engines.goose, warnings]).toEqual([{ acp: ["goose", "acp"] }, []])
  })
})

describe("the environment", () => {
  it("overrides the file, reading each value as its key's type", () => {
    const env = {
      UNTETHER__TRANSPORTS__TELEGRAM__BOT_TOKEN: "12345678",
      TAKOPI__TRANSPORTS__TELEGRAM__CHAT_ID: "9",
      UNTETHER__TRANSPORTS__TELEGRAM__ALLOWED_USER_IDS: "[1, 2]",
      untether__watch_config: "Yes",
      UNTETHER__PROGRESS: '{"max_actions": 1}',
      UNTETHER__PI__MODEL: "4",
      TAKOPI__PI__MODEL: "outranked",
      UNTETHER__CLAUDE__USE_API_BILLING: "0",
      UNTETHER__PROJECTS__SHOP__PATH: "/shop",
      UNTETHER__PLUGINS__X__CODE: "007",
      UNTETHER__DEFAULT_ENGINE: "claude",
    }
    const text = `${BOT}[engines.pi]\nmodel = "a"\n[projects.Shop]\npath = "."\n[progress]\nverbosity = "verbose"`
    const { config } = load(text, { env, overrides: { defaultEngine: "pi" } })
    expect(secretsOf(config)).toEqual(["12345678"])
    expect(config).toMatchObject({
      default_engine: "pi",
      watch_config: true,
      chat: { chat_id: "9", allowed_user_ids: ["1", "2"] },
      progress: { max_actions: 1, verbosity: "verbose" },
      engines: { pi: { model: "4" }, claude: { use_api_billing: false } },
      projects: { shop: { path: "/shop" } },
      plugins: { settings: { x: { code: "007" } } },
    })
  })

  it("is blamed for its own wrong values, and only for those", () => {
    expect(refusal(BOT, { env: { TAKOPI__PROGRESS__MAX_ACTIONS: "many" } })).toBe(
      "The variable TAKOPI__PROGRESS__MAX_ACTIONS: `progress.max_actions` must be an integer from 0 to 50.",
    )
    const env = { UNTETHER__PROGRESS: '{"max_actions": 1}' }
    expect(refusal(`${BOT}[progress]\nverbosity = 1`, { env })).toContain(PATH)
  })
})

it.each([
  ["", '[security]\nsandbox_hide = ["$HOME/keys"]'],
  ["", '[security]\nsandbox_hide = ["~me/keys"]'],
  ['clone_dir = "$HOME/code"\n', ""],
])("refuses a path that only a shell would expand: %s%s", (above, below) => {
  expect(refusal(above + BOT + below)).toContain("`~` in place of `$HOME`")
})
