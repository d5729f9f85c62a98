import { Effect } from "effect"
import { statIfThere } from "../disk.ts"
import { isInside, mayBeInside } from "../paths.ts"
import { namesOf, type Places } from "./bounds.ts"

/** The rest of `/proc` and `/dev/fd` leads to the bridge's variables, memory and open files. */
const PROCESSES = /^\/(proc|dev\/fd)(\/|$)/
const PUBLIC_IN_PROC =
  /^\/(dev\/fd\/[012]|proc\/(\w+info|loadavg|uptime|version|mounts|stat|net\/\w+|sys(\/\w+)+|self\/fd\/[012]|(\d+|self)\/(status|stat|cmdline|limits)))$/

/** A project may itself lie beneath a private folder, which then does not cover it. */
const covers = (secret: string, path: string, project: string) =>
  mayBeInside(secret, path) && !(secret !== project && isInside(secret, project) && isInside(project, path))

/** A hard link is one more name for a file, and leads nowhere. */
const isHardLinked = Effect.fnUntraced(function* (path: string, { privatePaths }: Places) {
  const file = yield* statIfThere(path)
  if (!file?.isFile() || file.nlink < 2) return false
  return yield* Effect.exists(privatePaths, (secret) =>
    Effect.map(statIfThere(secret), (other) => other?.ino === file.ino && other.dev === file.dev),
  )
})

/** Whether using this path reaches a private one. A search also reaches all that lies beneath it. */
export const reachesPrivate = Effect.fnUntraced(function* (path: string, places: Places, search = false) {
  const { privatePaths, project } = places
  if (privatePaths.length === 0) return false
  const reaches = (name: string) =>
    (PROCESSES.test(name) && !PUBLIC_IN_PROC.test(name)) ||
    privatePaths.some((secret) => covers(secret, name, project) || (search && mayBeInside(name, secret)))
  return (yield* namesOf(path)).some(reaches) || (yield* isHardLinked(path, places))
})

/** Whether the project holds something private, or is itself a private folder. */
export const holdsPrivate = ({ project, privatePaths }: Places): boolean =>
  privatePaths.some((secret) => mayBeInside(project, secret))
