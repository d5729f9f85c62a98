import { Schema } from "effect"
import * as F from "./fields.ts"
import { TriggersTable } from "./trigger-schema.ts"

export const ProjectTable = Schema.Struct({
  path: F.required(F.text, "The repository's root. `~` expands, and a relative path starts at the config's folder."),
  worktrees_dir: F.defaulted(F.text, ".worktrees", "Where worktrees go. A relative path starts at `path`."),
  default_engine: F.optional(F.engineId, "The project's engine."),
  worktree_base: F.optional(F.text, "The ref that new branches start from."),
  chat_id: F.optional(F.id, "A chat given over to this project."),
  machine: F.optional(
    F.lowerCased(F.text, "a machine's name"),
    "The machine that it is on. `path` is then that machine's, and `~` is the home folder there.",
  ),
})

const command = F.texts.pipe(Schema.minItems(1)).annotations({ title: "a list of strings, the command first" })

export const MachineTable = Schema.Struct({
  ssh: F.optional(
    // Some versions of ssh hand the host and the user to a shell, in `ProxyCommand` and `Match exec`.
    F.matching(
      "a host as `ssh` takes it, with no options, and any port as in `ssh://host:22`",
      /^(?!-)(?!.*[@/]-)(?![^:]*:\d+$)[\p{L}\p{N}_.@:/%+=[\]-]+$/u,
    ),
    "`host`, `user@host` or `ssh://user@host:port`. `~/.ssh/config` applies.",
  ),
  exec: F.optional(command, "Instead of `ssh`: a command that runs its arguments there, and passes on its input."),
  node: F.optional(F.matching("a path", /^\P{Cc}+$/u), "The path of Node there, if it is not found."),
})

/** What the bridge itself reads in any engine's table. */
export const EngineTable = Schema.Struct({
  permissions: F.optional(F.permissions, "What runs unasked on this engine. It wins over the engine's older keys."),
  acp: F.optional(command, "The command that starts an ACP agent, which becomes the engine `/<id>`."),
})

const Footer = Schema.Struct({
  show_api_cost: F.defaulted(F.flag, true, "Show what a run cost."),
  show_subscription_usage: F.defaulted(F.flag, false, "Show how much of the subscription's quota is used."),
})

const Preamble = Schema.Struct({
  enabled: F.defaulted(F.flag, true, "Brief the agent that it is being read on a phone."),
  text: F.optional(F.anyText, 'Replaces the built-in briefing. `""` removes it.'),
})

const Progress = Schema.Struct({
  verbosity: F.defaulted(F.oneOf("compact", "verbose"), "compact", "`verbose` adds detail under each action."),
  max_actions: F.defaulted(F.integer(0, 50), 5, "Actions shown."),
  min_render_interval: F.defaulted(
    F.number(0, 30),
    2,
    "The least seconds between edits. A run's first words do not wait for it, nor do any in the local chat.",
  ),
  heartbeat_interval: F.defaulted(F.number(5, 120), 30, "Seconds between refreshes while the agent is silent."),
  group_chat_rps: F.defaulted(
    F.number(0, 10).pipe(Schema.positive()).annotations({ title: "a number above 0, up to 10" }),
    20 / 60,
    "Writes a second to a group, averaged over a minute.",
  ),
})

const CostBudget = Schema.Struct({
  enabled: F.defaulted(F.flag, false, "Check the limits."),
  auto_cancel: F.defaulted(F.flag, false, "Enforce them rather than warn."),
  max_cost_per_run: F.optional(F.number(0), "US dollars for one run."),
  max_cost_per_day: F.optional(F.number(0), "US dollars for one day."),
  warn_at_pct: F.defaulted(F.integer(0, 100), 70, "The share of a limit that draws an early warning."),
})

const variables = F.listOf(F.matching("a name", /^[A-Z_][A-Z0-9_]*$/), "a list of upper-case variable names")

const Security = Schema.Struct({
  env_extra_allow: F.defaulted(variables, [], "More environment variables for engines to inherit."),
  env_extra_prefix_allow: F.defaulted(variables, [], "The same, by the start of the name."),
  allow_sh: F.defaulted(F.flag, true, "Let allowed users run their own commands with `/sh`."),
  sandbox_hide: F.defaulted(
    F.listOf(
      F.matching("a path", /^(?!\$|~[^/])[^*?\0]+$/),
      "a list of paths with no wildcards, and `~` in place of `$HOME`",
    ),
    [],
    "More files and folders for the `sandbox` level to hide. A relative path is in the project.",
  ),
  grantable_commands: F.defaulted(
    F.texts,
    [],
    "More kinds of command that a request can allow for a session, such as `make test`. A `*` is any one word.",
  ),
})

const Loop = Schema.Struct({
  enabled: F.defaulted(F.flag, false, "Keep the agent's own schedules firing."),
  max_iterations: F.defaulted(F.integer(1, 10_000), 20, "The most firings of one loop."),
  max_total_duration_hours: F.defaulted(F.integer(1, 168), 4, "The longest that a loop goes on."),
  expiry_days: F.defaulted(F.integer(1, 30), 7, "When a schedule lapses."),
  min_interval_seconds: F.defaulted(F.integer(60), 60, "The least time between firings."),
})

const AutoContinue = Schema.Struct({
  enabled: F.defaulted(F.flag, true, "Resume a run that exits cleanly right after a tool result."),
  max_retries: F.defaulted(F.integer(0, 3), 1, "How many times."),
})

const patience = F.number(60, 7200)

const Watchdog = Schema.Struct({
  tool_timeout: F.defaulted(patience, 600, "Silent seconds in a tool before a stall warning."),
  mcp_tool_timeout: F.defaulted(patience, 900, "The same, in an MCP tool."),
  subagent_timeout: F.defaulted(patience, 900, "The same, in a subagent."),
  stall_repeat_seconds: F.defaulted(F.number(30, 600), 180, "The gap between warnings."),
  liveness_timeout: F.defaulted(F.number(60, 3600), 600, "Silent seconds that count as a stall."),
  stall_auto_kill: F.defaulted(F.flag, false, "End a stalled run."),
  pre_result_silence_timeout: F.defaulted(
    F.number(0, 86_400),
    3600,
    "End a run that is silent for this many seconds with no question open. 0 means never.",
  ),
  post_result_idle_enabled: F.defaulted(F.flag, true, "Close a live session that is idle."),
  post_result_idle_timeout: F.defaulted(F.number(30, 3600), 600, "After how many seconds."),
  post_result_bg_max_hold: F.defaulted(F.number(0, 7200), 1800, "Seconds by which background work may put that off."),
  reap_orphans: F.defaulted(F.flag, true, "End the processes that an engine leaves behind."),
  max_concurrent_engine_runs: F.defaulted(F.integer(0, 64), 0, "Runs at once, while the rest wait. 0 means no cap."),
  prespawn_ram_block_mb: F.defaulted(
    F.integer(0, 65_536),
    500,
    "Available memory below which idle engines are closed and new runs wait. 0 turns this off.",
  ),
  claude_stream_idle_timeout_ms: F.defaulted(
    F.integer(30_000, 1_800_000),
    300_000,
    "The value for `CLAUDE_STREAM_IDLE_TIMEOUT_MS`.",
  ),
  stream_idle_auto_retry: F.defaulted(F.flag, false, "Resume when the model's stream dies after output began."),
  stream_idle_max_retries: F.defaulted(F.integer(1, 3), 1, "How many times."),
})

const Desk = Schema.Struct({
  after_seconds: F.defaulted(
    F.number(0, 86_400),
    60,
    "How long a request in a terminal waits for the desk before it comes to the phone.",
  ),
  owner_id: F.optional(
    F.id,
    "Whose private chat gets the terminals that are outside any project. Needed only with a group `chat_id` and several allowed users.",
  ),
})

const Plugins = Schema.Struct({
  enabled: F.defaulted(F.texts, [], "The packages and files to load. Nothing else is."),
})

/** The file, without the tables of transports and engines, whose shape depends on what is in use. */
export const ConfigFile = Schema.Struct({
  default_engine: F.defaulted(F.engineId, "codex", "The engine used when nothing else picks one."),
  default_project: F.optional(F.alias, "The project used when nothing else picks one."),
  transport: F.defaulted(F.lowerCased(F.text, "a transport id"), "telegram", "`telegram`, `local` or a plugin's."),
  watch_config: F.defaulted(F.flag, false, "Apply edits while running."),
  permissions: F.optional(F.permissions, "What runs unasked. `edits` when nothing sets it."),
  clone_dir: F.defaulted(
    F.matching("a path, with `~` in place of `$HOME`", /^(?!\$)/),
    "~/projects",
    "Where `/projects clone` puts a repository. A relative path starts at `~`.",
  ),
  projects: F.section(Schema.Record({ key: Schema.String, value: ProjectTable })),
  machines: F.section(Schema.Record({ key: Schema.String, value: MachineTable })),
  footer: F.section(Footer),
  preamble: F.section(Preamble),
  progress: F.section(Progress),
  cost_budget: F.section(CostBudget),
  security: F.section(Security),
  desk: F.section(Desk),
  loop: F.section(Loop),
  auto_continue: F.section(AutoContinue),
  watchdog: F.section(Watchdog),
  triggers: F.section(TriggersTable),
  plugins: F.section(Plugins),
})

/** Keys of Python untether that load with any value and change nothing, by table. */
export const IGNORED: Readonly<Record<string, ReadonlyArray<string>>> = {
  watchdog: [
    "detect_stuck_after_tool_result",
    "stuck_after_tool_result_timeout",
    "stuck_after_tool_result_recovery_enabled",
    "stuck_after_tool_result_recovery_delay",
    "detect_catalog_staleness",
    "notify_catalog_refresh",
    "catalog_refresh_min_interval_s",
    "post_result_limbo_grace",
    "bash_grace_seconds",
    "prespawn_ram_warn_mb",
    "prespawn_ram_per_run_reserve_mb",
  ],
  auto_continue: [
    "resend_empty_resume",
    "empty_resume_fresh",
    "quarantine_on_forced_teardown",
    "serialize_session_owner",
    "session_handoff_timeout_s",
    "session_handoff_bg_timeout_s",
  ],
  loop: ["inline_threshold_seconds", "redundancy_check_interval"],
  security: ["env_audit"],
}
