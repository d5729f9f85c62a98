import { spawn } from "node:child_process"
import { closeSync, openSync, renameSync, statSync } from "node:fs"
import type { Machine } from "./machine.ts"

const LARGEST_LOG = 5 * 2 ** 20

const openLog = (path: string) => {
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG) renameSync(path, `${path}.old`)
  return openSync(path, "a", 0o600)
}

/** Starts the program that is now installed at `script`, in a session of its own, so that it outlives this one. */
export const startSelf =
  ({ node, script }: Pick<Machine, "node" | "script">): Machine["startSelf"] =>
  (args, { env, cwd, log, through }) =>
    new Promise((resolve) => {
      const [program = node, ...words] = [...through, node, ...process.execArgv, script, ...args]
      const output = openLog(log)
      const child = spawn(program, words, { env, cwd, detached: true, stdio: ["ignore", output, output] })
      closeSync(output)
      child.once("error", ({ message }) => resolve(message))
      child.once("exit", (code, signal) => resolve(signal ?? `exit code ${code}`))
      child.unref()
    })
