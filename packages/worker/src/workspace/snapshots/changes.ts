import { Effect } from "effect"
import { fields, type Git } from "../git.ts"

export const GITLINK = "160000"

/** One side of a change, as git stores it. A file that git has only seen on the disk has a hash of zeros. */
export interface Version {
  readonly mode: string
  readonly hash: string
}

export interface RawChange {
  readonly path: string
  readonly renamedFrom?: string | undefined
  readonly before: Version | undefined
  readonly after: Version | undefined
  /** Absent for a binary file. */
  readonly lines?: { readonly added: number; readonly removed: number } | undefined
}

/** A rename as a deletion and an addition. */
export const halvesOf = ({ path, renamedFrom, before, after }: RawChange): Array<RawChange> =>
  renamedFrom === undefined
    ? [{ path, before, after }]
    : [
        { path: renamedFrom, before, after: undefined },
        { path, before: undefined, after },
      ]

const version = (mode = "", hash = "") => (mode === "000000" ? undefined : { mode, hash })

/** Reads `--raw -z` records, then the `--numstat` ones that follow them, if any. */
export const parseChanges = (output: Buffer): Array<RawChange> => {
  const rest = fields(output).reverse()
  const next = () => rest.pop() ?? ""
  const changes: Array<RawChange> = []
  while (rest.at(-1)?.startsWith(":")) {
    const [oldMode, newMode, oldHash, newHash, status] = next().slice(1).split(" ")
    const renamedFrom = status?.startsWith("R") ? next() : undefined
    changes.push({ path: next(), renamedFrom, before: version(oldMode, oldHash), after: version(newMode, newHash) })
  }
  const counts = new Map<string, RawChange["lines"]>()
  while (rest.length > 0) {
    const [added, removed, ...name] = next().split("\t")
    const path = name.join("\t") || (next() && next())
    if (added !== "-") counts.set(path, { added: Number(added), removed: Number(removed) })
  }
  return changes.map((change) => ({ ...change, lines: counts.get(change.path) }))
}

/** `git diff` with nothing left to the user's settings, and no program run but git. */
export const DIFF = [
  ...["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames", "--relative", "--no-abbrev"],
  ...["--submodule=short", "--ignore-submodules=dirty", "--src-prefix=a/", "--dst-prefix=b/"],
]

export const summarise = (git: Git, range: ReadonlyArray<string>) =>
  Effect.map(git([...DIFF, "--raw", "--numstat", "-z", ...range, "--"]), parseChanges)

/** A rename counts as a deletion and an addition, and no lines are counted. */
export const changesByPath = (git: Git, range: ReadonlyArray<string>) =>
  Effect.map(git([...DIFF, "--no-renames", "--raw", "-z", ...range, "--"]), parseChanges)

export const changedPaths = (git: Git, range: ReadonlyArray<string>) =>
  Effect.map(changesByPath(git, range), (changes) => changes.map(({ path }) => path))
