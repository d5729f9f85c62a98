import { homedir } from "node:os"
import { resolve } from "node:path"
import { Effect } from "effect"
import { followLinks, realLocation } from "../disk.ts"
import type { Host } from "../engine.ts"
import type { Level } from "../levels.ts"

/** What the policy needs to know of a turn. */
export interface Bounds {
  readonly level: Level
  readonly askEdits?: boolean | undefined
  /** The project. */
  readonly cwd: string
  /** The private files and folders, such as the bridge's config, whose use asks at every level. */
  readonly guarded: ReadonlyArray<string>
  /** What the `sandbox` level hides besides the usual credentials. A relative path is in the project. */
  readonly hidden?: ReadonlyArray<string> | undefined
  readonly home?: string
  /** The engine's variables, which can move its own folder and git's config. */
  readonly env?: Readonly<Record<string, string>>
}

/** Bounds that a host has filled in. */
export type HostBounds = Bounds & Pick<Host, "home" | "env">

export const boundsOf = (
  { guarded, hidden, home, env }: Pick<Host, "guarded" | "hidden" | "home" | "env">,
  cwd: string,
  { level, askEdits }: Pick<Bounds, "level" | "askEdits">,
): HostBounds => ({ level, askEdits, cwd, guarded, hidden, home, env })

/** Every name that a path may stand for. Some programs drop a `link/..` before they open it, and some do not. */
export const namesOf = (path: string): Effect.Effect<ReadonlyArray<string>> =>
  Effect.map(Effect.forEach(new Set([resolve(path), path]), followLinks), (names) => [...new Set(names.flat())])

/** Bounds by their real locations, as the disk now stands. */
export interface Places {
  readonly project: string
  readonly home: string
  readonly privatePaths: ReadonlyArray<string>
  readonly env: Readonly<Record<string, string>>
}

export const placesOf = ({ cwd, guarded, home = homedir(), env = {} }: Omit<Bounds, "level">): Effect.Effect<Places> =>
  Effect.all({
    project: realLocation(cwd),
    home: realLocation(home),
    privatePaths: Effect.map(Effect.forEach(guarded, namesOf), (names) => [...new Set(names.flat())]),
    env: Effect.succeed({ ...env, HOME: home }),
  })
