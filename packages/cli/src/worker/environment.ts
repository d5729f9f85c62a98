import type { Machine } from "../machine.ts"

/** The bridge's own config and log, and what a supervisor or a shell sets afresh at each start. */
const BRIDGE_ONLY =
  /^((UNTETHER|TAKOPI)_(_|LOG_FILE$|KEPT_BY$)|(INVOCATION_ID|JOURNAL_STREAM|NOTIFY_SOCKET|SYSTEMD_EXEC_PID|SHLVL|OLDPWD|_)$|MEMORY_PRESSURE_|WATCHDOG_|XPC_)/i

export const workerEnvironment = (env: Machine["env"], token: string | undefined) =>
  Object.fromEntries(
    Object.entries(env)
      .filter(([name, value]) => !BRIDGE_ONLY.test(name) && !(token && value?.includes(token)))
      // Not `localeCompare`, whose tables take megabytes and a noticeable part of start-up to load.
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  )
