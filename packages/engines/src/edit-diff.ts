import { readFile, stat } from "node:fs/promises"
import { Effect } from "effect"

const MAX_FILE_BYTES = 2 ** 21
const MAX_EDITS = 1000

/** A file's new content, or a replacement within it. */
export type Edit = { readonly content: string } | { readonly from: string; readonly to: string; readonly all?: boolean }

const marked = (sign: string, text: string) =>
  (text ? text.replace(/\n$/, "").split("\n") : []).map((line) => sign + line)

export const unifiedDiff = (path: string, before: string, after: string): Effect.Effect<string> =>
  Effect.promise(async () => {
    const { structuredPatch } = await import("diff")
    // Comparing is quadratic, so a thorough rewrite is shown as all of one side, then all of the other.
    const [removed, added] = [marked("-", before), marked("+", after)]
    const hunks = structuredPatch(path, path, before, after, "", "", { context: 3, maxEditLength: MAX_EDITS })
      ?.hunks ?? [
      { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added] },
    ]
    const range = (start: number, lines: number) => `${lines === 0 ? start - 1 : start},${lines}`
    const body = hunks.flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      ...hunk.lines,
    ])
    return [`--- ${path}`, `+++ ${path}`, ...body, ""].join("\n")
  })

const contentOf = async (path: string) => {
  const file = await stat(path).catch(() => undefined)
  if (!file) return ""
  return file.isFile() && file.size <= MAX_FILE_BYTES ? readFile(path, "utf8").catch(() => undefined) : undefined
}

/** The text before and after: the whole file where we can read it, else only the part that changes. */
const sides = (edit: Edit, current: string | undefined): readonly [string, string] => {
  if ("content" in edit) return [current ?? "(content too large or unreadable)\n", edit.content]
  const { from, to, all } = edit
  if (!from || !current?.includes(from)) return [from, to]
  return [current, current[all ? "replaceAll" : "replace"](from, () => to)]
}

/** What an edit would do to the file as it now stands. */
export const editDiff = (path: string, edit: Edit): Effect.Effect<string> =>
  Effect.flatMap(
    Effect.promise(() => contentOf(path)),
    (current) => unifiedDiff(path, ...sides(edit, current)),
  )
