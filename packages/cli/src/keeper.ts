import { fork } from "node:child_process"
import { once } from "node:events"
import { constants } from "node:os"
import { SIGNALS } from "./machine.ts"

/** How a kept bridge asks for another start. */
export const RESTART_CODE = 75

export const isKept = (): boolean => process.connected && process.env.UNTETHER_KEPT_BY === String(process.ppid)

/**
 * Node 20 cannot replace its own process. So at the first `/restart` this one stays, to hold the pid and the terminal,
 * and runs each later bridge as its one child. If it is killed, the child sees their channel close, and stops.
 */
export const keep = async (
  args: ReadonlyArray<string>,
  self: { readonly node?: string; readonly script: string; readonly cwd?: string | undefined },
): Promise<number> => {
  const child = fork(self.script, args, {
    execPath: self.node,
    cwd: self.cwd,
    env: { ...process.env, UNTETHER_KEPT_BY: String(process.pid) },
  })
  const pass = (signal: NodeJS.Signals) => child.kill(signal)
  for (const signal of SIGNALS) process.on(signal, pass)
  await once(child, "exit")
  for (const signal of SIGNALS) process.off(signal, pass)
  if (child.signalCode) return 128 + constants.signals[child.signalCode]
  if (child.exitCode !== RESTART_CODE) return child.exitCode ?? 1
  return child.killed ? 0 : keep(args, self)
}
