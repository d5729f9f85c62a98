import { execFile } from "node:child_process"
import type { Machine } from "./machine.ts"

/** Runs the program that is now installed at `script`, as a restart would. */
export const runSelf =
  ({ node, script, cwd, env }: Pick<Machine, "node" | "script" | "cwd" | "env">): Machine["runSelf"] =>
  (args, signal) =>
    new Promise((resolve) => {
      const child = execFile(node, [...process.execArgv, script, ...args], { cwd, env }, (error, stdout, stderr) => {
        const failure = typeof error?.code === "number" ? `exit code ${error.code}` : error?.signal || error?.message
        resolve({ stdout, stderr, failure })
      })
      // One that is stuck in a loop would never get to handle a gentler signal.
      signal.addEventListener("abort", () => child.kill("SIGKILL"))
    })
