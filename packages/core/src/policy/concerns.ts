import { basename, dirname } from "node:path"
import { Effect, Predicate } from "effect"
import type { Approval } from "../actions.ts"
import { isInside, LONGEST_PATH, mayBeInside, pathFrom } from "../paths.ts"
import { type Bounds, type Places, placesOf } from "./bounds.ts"
import { type Reach, reachOf } from "./commands.ts"
import { controlFilesAmong } from "./control-files.ts"
import { credentialsOf } from "./credentials.ts"
import { irreplaceableAmong, victimOf } from "./deletes.ts"
import { leakOnTheWayTo } from "./instructions.ts"
import { reachesPrivate } from "./private-paths.ts"

const NAMED = 3
/** Past this, a text is data rather than a few paths, and looking each one up would hold the turn. */
const MOST_IN_TEXT = 500

const listed = (names: ReadonlyArray<string>) =>
  names.slice(0, NAMED).join(", ") + (names.length > NAMED ? " and more" : "")

/** The paths in a call that we know only as text, such as an MCP tool's input or a program given to `node -e`. */
const pathsInText = (text: string, folder: string, { home, privatePaths }: Places) => {
  const words = [...new Set(text.split(/[\s"'`=;|&<>(),\\]+|file:\/\//))].filter((word) => /^[~.]|\//.test(word))
  const parts = new Set(words.flatMap((word) => word.split("/")))
  // A hidden folder's name gives it away, whatever stands before it.
  const byName = privatePaths.filter((path) => basename(path).startsWith(".") && parts.has(basename(path)))
  return [...byName, ...words.slice(0, MOST_IN_TEXT).map((word) => pathFrom(folder, word.slice(0, LONGEST_PATH), home))]
}

const isOnFiles = ({ access }: Approval) => access === "read" || access === "edit"

const reachOfCall = Effect.fnUntraced(function* (approval: Approval, places: Places): Effect.fn.Return<Reach> {
  const { access, subject, paths = [], deletes: deleted = [], folder = places.project } = approval
  const own = { named: paths, searched: approval.search ? paths : [], written: access === "edit" ? paths : [], deleted }
  if (isOnFiles(approval)) return own
  const shown = access === "command" ? yield* reachOf(subject, folder, places) : own
  const inText = pathsInText(subject, folder, places)
  return { ...shown, named: [...new Set([...paths, ...shown.named, ...inText])] }
})

/** Any word of a command can pass for a path, so a folder that holds the project would match them all. */
const forWords = (places: Places): Places => ({
  ...places,
  privatePaths: places.privatePaths.filter((path) => !isInside(path, places.project)),
})

/** An engine takes a plain `cat` for a read. A command may name thousands of files, but in few folders. */
const leakOnTheWay = (named: ReadonlyArray<string>, onFiles: boolean, places: Places) =>
  leakOnTheWayTo(onFiles ? named : [...new Set(named.map(dirname))], places)

/** The sandbox hides credentials from its commands. An engine's own tools run outside it. */
const credentialConcern = Effect.fnUntraced(function* (
  approval: Approval,
  reach: Reach,
  given: Places,
  bounds: Bounds,
) {
  const places = { ...given, privatePaths: yield* credentialsOf(bounds, given) }
  if (places.privatePaths.length === 0) return undefined
  const onFiles = isOnFiles(approval)
  const judged = onFiles ? places : forWords(places)
  const reaches = (paths: ReadonlyArray<string>, search: boolean) =>
    Effect.exists(paths, (path) => reachesPrivate(path, judged, search), { concurrency: 16 })
  const inside = approval.unsandboxed === false
  if (!inside && ((yield* reaches(reach.named, false)) || (yield* reaches(reach.searched, true))))
    return "This reaches keys, logins or other files that the sandbox hides."
  const leak = yield* leakOnTheWay(reach.named, onFiles, places)
  return leak && `This makes the agent load ${leak}, which leads to files that the sandbox hides.`
})

export const concernAt = Effect.fnUntraced(function* (approval: Approval, places: Places, bounds: Bounds) {
  const reach = yield* reachOfCall(approval, places)
  const { named, searched, written, deleted } = reach
  const onFiles = isOnFiles(approval)
  const judged = onFiles ? places : forWords(places)
  const victims = yield* Effect.forEach(deleted, victimOf)
  const many = { concurrency: 16 }
  if (yield* Effect.exists(named, (path) => reachesPrivate(path, judged), many))
    return "This uses untether's private files, where the bot token is kept."
  const deletesPrivate = victims.some((victim) => judged.privatePaths.some((path) => mayBeInside(victim, path)))
  if (deletesPrivate || (yield* Effect.exists(searched, (path) => reachesPrivate(path, judged, true), many)))
    return "This reaches into a folder that holds untether's private files, and with them the bot token."
  const leak = yield* leakOnTheWay(named, onFiles, places)
  if (leak) return `This makes the agent load ${leak}, which leads to untether's private files and the bot token.`
  if (bounds.level === "full") return undefined
  const lost = yield* irreplaceableAmong(victims, places)
  const control = yield* controlFilesAmong(written, places)
  const concerns = [
    yield* credentialConcern(approval, reach, places, bounds),
    lost.length > 0 && `This can delete what git does not keep: ${listed(lost)}`,
    control.length > 0 && "This changes settings or hooks, which can run commands later without asking.",
  ]
  return concerns.filter(Predicate.isString).join("\n") || undefined
})

/**
 * Why a call must ask even where an engine's fast path or an allow rule would let it through: it reaches a private
 * path or, below `full`, writes a control file or deletes what cannot be brought back.
 */
export const concernOf = (approval: Approval, bounds: Bounds): Effect.Effect<string | undefined> =>
  Effect.flatMap(placesOf(bounds), (places) => concernAt(approval, places, bounds))
