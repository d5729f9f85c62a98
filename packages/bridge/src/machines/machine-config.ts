import { join } from "node:path"
import { type Config, privatePaths } from "@untether/config"
import type { Engine } from "@untether/core"
import type { MachineConfig } from "@untether/machine"
import { Schema } from "effect"
import { LIMITS } from "../limits.ts"
import type { Setup } from "../setup.ts"

const isAcpTable = Schema.is(Schema.Struct({ acp: Schema.NonEmptyArray(Schema.String) }))

/** The built-in and plugin engines, then one for each `acp` table. */
export const enginesOf = (setup: Pick<Setup["Type"], "engines" | "acp">, config: Config): ReadonlyArray<Engine> => [
  ...setup.engines,
  ...Object.entries(config.engines).flatMap(([id, table]) =>
    setup.acp && isAcpTable(table) && !setup.engines.some((engine) => engine.id === id)
      ? [setup.acp(id, table.acp)]
      : [],
  ),
]

/** All that a runner is made from, so that a runner is replaced only when something that it uses changes. */
export const runnerOptions = (config: Config, engine: Engine) => ({
  options: { stream_idle_timeout_ms: config.watchdog.claude_stream_idle_timeout_ms, ...config.engines[engine.id] },
  allow: { names: config.security.env_extra_allow, prefixes: config.security.env_extra_prefix_allow },
  hidden: config.security.sandbox_hide,
  reapOrphans: config.watchdog.reap_orphans,
})

/** The part of the config that a worker is told. */
export const machineConfig = (
  config: Config,
  engines: ReadonlyArray<Engine>,
  guarded: ReadonlyArray<string>,
): MachineConfig => {
  const { watchdog } = config
  return {
    engines: engines.map((engine) => {
      const table = config.engines[engine.id]
      return { id: engine.id, acp: isAcpTable(table) ? table.acp : undefined, ...runnerOptions(config, engine) }
    }),
    privatePaths: guarded,
    pool: {
      idle: watchdog.post_result_idle_enabled ? watchdog.post_result_idle_timeout : undefined,
      backgroundHold: watchdog.post_result_bg_max_hold,
      sessions: LIMITS.liveSessions,
    },
    silence: {
      limit: watchdog.pre_result_silence_timeout || undefined,
      limitWhenIdle: watchdog.stall_auto_kill ? watchdog.liveness_timeout : undefined,
    },
  }
}

/** What another machine is told. Its private paths are those that untether keeps in a home folder, in its own. */
export const remoteConfig = (config: Config, engines: ReadonlyArray<Engine>, home: string): MachineConfig =>
  machineConfig(config, engines, privatePaths(join(home, ".untether", "untether.toml"), { HOME: home }))
