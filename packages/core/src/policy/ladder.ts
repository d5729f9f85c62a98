import { relative, resolve } from "node:path"
import { Effect } from "effect"
import type { Approval } from "../actions.ts"
import { realLocation } from "../disk.ts"
import { passesEdits } from "../levels.ts"
import { isInside } from "../paths.ts"
import { type Bounds, type Places, placesOf } from "./bounds.ts"
import { concernAt } from "./concerns.ts"
import { simpleWordsOf } from "./simple-command.ts"

/** Where each path leads, by each reading of a `..` in it. */
const targetsOf = (paths: ReadonlyArray<string> = []) =>
  Effect.forEach(paths, (path) =>
    Effect.map(Effect.forEach([resolve(path), path], realLocation), (targets) =>
      [...new Set(targets)].map((target) => ({ path, target })),
    ),
  ).pipe(Effect.map((all) => all.flat()))

const explain = Effect.fnUntraced(function* (
  approval: Approval,
  { cwd }: Bounds,
  places: Places,
  concern: string | undefined,
): Effect.fn.Return<Approval> {
  const { project } = places
  // The project's own path may go through a link, which is no news.
  const expected = (path: string) => (isInside(cwd, path) ? resolve(project, relative(cwd, path)) : resolve(path))
  const links = (yield* targetsOf(approval.paths)).filter(({ path, target }) => target !== expected(path))
  const folder = approval.folder === undefined ? project : yield* realLocation(approval.folder)
  return {
    ...approval,
    folder: folder === project ? undefined : folder,
    links: links.length > 0 ? links : undefined,
    concern,
    words: approval.access === "command" ? yield* simpleWordsOf(approval.subject, folder, places) : undefined,
  }
})

/** A request as a person must see it: with where its links lead, its folder if not the project, and what is at stake. */
export const explained = Effect.fnUntraced(function* (approval: Approval, bounds: Bounds) {
  const places = yield* placesOf(bounds)
  return yield* explain(approval, bounds, places, yield* concernAt(approval, places, bounds))
})

const levelCovers = Effect.fnUntraced(function* (approval: Approval, bounds: Bounds, { project }: Places) {
  const { access, paths, unsandboxed } = approval
  const { level, askEdits } = bounds
  if (level === "full" || access === "read") return true
  if (access === "command") return level === "sandbox" && unsandboxed === false
  if (access !== "edit" || askEdits || !passesEdits(level)) return false
  const targets = yield* targetsOf(paths)
  return targets.length > 0 && targets.every(({ target }) => isInside(project, target))
})

/** The policy's answer to a call: nothing if the level covers it, or else the request to put to a person. */
export const toAsk = Effect.fnUntraced(function* (approval: Approval, bounds: Bounds) {
  const places = yield* placesOf(bounds)
  const concern = yield* concernAt(approval, places, bounds)
  const passes = concern === undefined && !approval.rule && (yield* levelCovers(approval, bounds, places))
  return passes ? undefined : yield* explain(approval, bounds, places, concern)
})

/** Whether the level covers a call, for an engine that leaves the decision to us. */
export const passesUnasked = (approval: Approval, bounds: Bounds): Effect.Effect<boolean> =>
  Effect.map(toAsk(approval, bounds), (request) => request === undefined)
