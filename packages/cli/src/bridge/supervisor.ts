import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { TransportDown } from "@untether/chat"
import { ConfigError, codeOf } from "@untether/config"
import { Effect } from "effect"
import { MISCONFIGURED, quit } from "../exit.ts"
import type { Machine } from "../machine.ts"
import { Shell } from "../shell.ts"

/**
 * Whether systemd or launchd started this very process. Terminals inherit their variables, so those alone prove
 * nothing. A wrong "no" is harmless: the bridge then restarts itself.
 */
export const isSupervised = ({ env, pid, ppid, terminal }: Pick<Machine, "env" | "pid" | "ppid" | "terminal">) =>
  !terminal &&
  (env.SYSTEMD_EXEC_PID === String(pid) || (ppid === 1 && /^(?!0$|application\.)./.test(env.XPC_SERVICE_NAME ?? "")))

/** A file that is missing or unreadable may only be on a disk that is not mounted yet. */
const needsPerson = (error: unknown): error is Error =>
  (error instanceof TransportDown && error.misconfigured === true) ||
  (error instanceof ConfigError && (error.kind === "malformed" || error.kind === "invalid"))

/** Tells a supervisor, by the exit code, of a failure that another start would only repeat. */
export const forSupervisor = <E>(error: E) =>
  Effect.flatMap(Shell, (shell) =>
    Effect.fail(isSupervised(shell) && needsPerson(error) ? quit(MISCONFIGURED, error.message) : error),
  )

/** The socket takes datagrams, which Node cannot send. */
export const notifySystemd = Effect.fnUntraced(function* (state: "READY=1" | "STOPPING=1") {
  const { NOTIFY_SOCKET, PATH } = (yield* Shell).env
  if (!NOTIFY_SOCKET) return
  yield* Effect.tryPromise(() =>
    promisify(execFile)("systemd-notify", [state], { env: { NOTIFY_SOCKET, PATH }, timeout: 5000 }),
  ).pipe(Effect.catchAll(({ cause }) => Effect.logWarning(`\`systemd-notify ${state}\` failed (${codeOf(cause)}).`)))
})
