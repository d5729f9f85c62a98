import { basename, isAbsolute, normalize, relative } from "node:path"
import { type Origin, workspaceFor } from "@untether/bridge/api"
import { dotted } from "@untether/chat"
import { type Diff, type DiffOptions, namesOf, printable, TurnSnapshots } from "@untether/machine"
import { Effect, Schema } from "effect"
import { gitFolderOf } from "./folder.ts"

/** What a diff compares. */
export const Source = Schema.Union(
  Schema.TaggedStruct("Turn", { ...TurnSnapshots.fields, title: Schema.String }),
  Schema.TaggedStruct("Uncommitted", { directory: Schema.String }),
  Schema.TaggedStruct("Branch", {
    directory: Schema.String,
    project: Schema.optional(Schema.String),
    branch: Schema.optional(Schema.String),
  }),
)
export type Source = typeof Source.Type

/** A source, with the origin that names the machine that it is on. */
export interface Compare {
  readonly source: Source
  /** Where a reply leads. */
  readonly origin: Origin
}

export interface Compared {
  readonly diff: Diff
  readonly title: string
  /** Said when nothing differs, and all was compared. */
  readonly allClear: string
  /** Ends a sentence on what has changed: `in that turn`. */
  readonly span: string
}

export const NO_CHANGES = "That turn changed no files. `/diff all` shows what is uncommitted."

const directoryOf = (source: Source) => (source._tag === "Turn" ? source.after.directory : source.directory)

export const compare = Effect.fnUntraced(function* (
  { source, origin }: Compare,
  patch: Omit<DiffOptions, "denyGlobs"> = {},
) {
  const { machine } = origin
  const workspace = yield* workspaceFor(origin)
  const folder = yield* gitFolderOf(
    directoryOf(source),
    source._tag === "Branch" ? { ...source, machine } : { machine },
  )
  const { directory, denyGlobs } = folder
  const uncommitted = (diff: Diff): Compared => ({
    diff,
    title: dotted("Uncommitted", origin.branch ?? basename(directory)),
    allClear: `Nothing is uncommitted in \`${directory}\`.`,
    span: "since the last commit",
  })
  switch (source._tag) {
    case "Turn":
      return {
        diff: yield* workspace.diff({ before: source.before, after: source.after, denyGlobs, ...patch }),
        title: dotted("Diff", source.title),
        allClear: NO_CHANGES,
        span: "in that turn",
      } satisfies Compared
    case "Uncommitted":
      return uncommitted(yield* workspace.uncommitted({ root: directory, denyGlobs, ...patch }))
    case "Branch": {
      const { since, ...diff } = yield* workspace.branchDiff({ folder, ...patch })
      if (since === undefined) {
        const plain = uncommitted(diff)
        return { ...plain, allClear: `${plain.allClear} There is no base branch to compare its commits with.` }
      }
      return {
        diff,
        title: dotted(`Since ${since}`, source.branch ?? basename(directory)),
        allClear: `Nothing in \`${directory}\` has changed since it left \`${since}\`.`,
        span: `since \`${since}\``,
      } satisfies Compared
    }
  }
})

/** The changed files that were asked for: by path, by folder, or else by the end of a path, which is less to type. */
export const filesMeant = (source: Source, { files }: Diff, asked: ReadonlyArray<string>) => {
  const meant = asked.flatMap((given) => {
    const path = normalize(isAbsolute(given) ? relative(directoryOf(source), given) : given).replace(/\/$/, "")
    const where = (test: (name: string) => boolean) =>
      files.filter((file) => namesOf(file).some((name) => test(printable(name))))
    const exact = where((name) => path === "." || `${name}/`.startsWith(`${path}/`))
    return exact.length > 0 ? exact : where((name) => `${name}/`.includes(`/${path}/`))
  })
  return [...new Set(meant)]
}
