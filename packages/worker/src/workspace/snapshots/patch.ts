import type { DiffOptions } from "@untether/machine"
import { Effect, Iterable as Iter } from "effect"
import { fields, type Git, line, terminated } from "../git.ts"
import { DIFF, halvesOf, type RawChange } from "./changes.ts"

const LONGEST_PATCH = 5 * 2 ** 20

/** The filter that each of these paths has, if any. With `--cached`, by the attributes in the index alone. */
export const filtersOf = Effect.fnUntraced(function* (git: Git, paths: ReadonlyArray<string>, ...flags: Array<string>) {
  const output = yield* git(["check-attr", "-z", "--stdin", ...flags, "filter"], { input: terminated(paths) })
  // `Array.chunksOf` takes time in the square of its input's length.
  const rows = [...Iter.chunksOf(fields(output), 3)].filter(
    ([, , value]) => value !== "unspecified" && value !== "unset",
  )
  return new Map(rows.map(([path = "", , filter = ""]) => [path, filter]))
})

/** The changes that the patch should hold. */
export const wantedInPatch = (changes: ReadonlyArray<RawChange>, { patchOnly, patchUpTo }: DiffOptions) => {
  const named = patchOnly && new Set(patchOnly)
  const wanted = named ? changes.filter(({ path }) => named.has(path)) : changes
  return patchUpTo !== undefined && wanted.length > patchUpTo ? [] : wanted
}

export interface Sides {
  /** Where the newer versions are read from. */
  readonly after: "objects" | "disk"
  /** From the top of the repository to the directory that the paths are relative to. */
  readonly prefix?: string
}

/**
 * The patch of these changes. It compares two indexes that hold nothing else, so no other file can reach it, whatever
 * its name. `git` must be a scratch copy.
 */
export const patchOf = Effect.fnUntraced(function* (git: Git, changes: ReadonlyArray<RawChange>, sides: Sides) {
  if (changes.length === 0) return { patch: "", truncated: false }
  const empty = line(yield* git(["hash-object", "-w", "--stdin"]))
  const stage = (side: "before" | "after") => {
    const rows = changes.flatMap(halvesOf).flatMap(({ path, before, [side]: version }) => {
      if (!version) return []
      // Git reads a file from the disk when its entry has no times, whichever object the entry names.
      const hash = /^0+$/.test(version.hash) ? (before?.hash ?? empty) : version.hash
      return `${version.mode} ${hash}\t${sides.prefix ?? ""}${path}`
    })
    const fill = git(["update-index", "-z", "--add", "--replace", "--index-info"], { input: terminated(rows) })
    return Effect.zipRight(git(["read-tree", "--empty"]), fill)
  }
  yield* stage("before")
  const base = line(yield* git(["write-tree", "--missing-ok"]))
  yield* stage("after")
  const range = sides.after === "disk" ? [base] : ["--cached", base]
  const patch = yield* git([...DIFF, "--abbrev", ...range, "--"], { mostBytes: LONGEST_PATCH })
  const truncated = patch.length > LONGEST_PATCH
  const end = truncated ? patch.lastIndexOf("\n", LONGEST_PATCH) + 1 : patch.length
  return { patch: patch.toString("utf8", 0, end), truncated }
})
