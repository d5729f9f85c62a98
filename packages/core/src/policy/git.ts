import { execFile } from "node:child_process"
import { join, resolve } from "node:path"
import { Effect } from "effect"
import { xdgFolders } from "../environment.ts"
import { type Bounds, type Places, placesOf } from "./bounds.ts"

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

/** The file that holds the user's ignore rules for every repository. */
export const excludesFileOf = Effect.fnUntraced(function* (bounds: Bounds) {
  const places = yield* placesOf(bounds)
  const named = yield* askGit(places.project, ["config", "--path", "core.excludesFile"], places)
  return resolve(places.project, named?.trim() || join(xdgFolders(places.env, places.home).config, "git/ignore"))
})
