import { execFile } from "node:child_process"
import { Effect } from "effect"
import type { Places } from "./bounds.ts"

/** Nothing that a repository names may run, and a folder made to look like a bare repository is not one. */
const SAFELY = ["-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit", "--no-optional-locks"]

/** What git prints in a folder, or nothing if it fails, as it does outside a repository. */
export const askGit = (cwd: string, args: ReadonlyArray<string>, { env }: Places): Effect.Effect<string | undefined> =>
  Effect.async((resume, signal) => {
    const options = { cwd, env: { PATH: process.env.PATH, ...env }, signal, timeout: 10_000 }
    try {
      execFile("git", [...SAFELY, ...args], options, (error, out) => resume(Effect.succeed(error ? undefined : out)))
    } catch {
      // Arguments that are too long, or hold a NUL, are thrown rather than reported.
      resume(Effect.succeed(undefined))
    }
  })
