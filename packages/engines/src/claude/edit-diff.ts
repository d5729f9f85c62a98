import { readFile, stat } from "node:fs/promises"
import { Effect } from "effect"
import { type ToolCall, textField } from "../stream-json/tools.ts"

const LARGEST_FILE = 2 ** 21
const MOST_EDITS = 1000

const contentOf = async (path: string) => {
  const file = await stat(path).catch(() => undefined)
  if (!file) return ""
  return file.isFile() && file.size <= LARGEST_FILE ? readFile(path, "utf8").catch(() => undefined) : undefined
}

/** The text before and after: the whole file where we can read it, else only the part that changes. */
const sides = ({ input }: ToolCall, current: string | undefined): readonly [string, string] | undefined => {
  const [content, from, to] = ["content", "old_string", "new_string"].map((key) => textField(input, key))
  if (content !== undefined) return [current ?? "(content too large or unreadable)\n", content]
  if (from === undefined || to === undefined) return undefined
  if (!from || !current?.includes(from)) return [from, to]
  return [current, current[input.replace_all === true ? "replaceAll" : "replace"](from, () => to)]
}

const marked = (sign: string, text: string) =>
  (text ? text.replace(/\n$/, "").split("\n") : []).map((line) => sign + line)

/** The unified diff that an editing tool would make, if its input tells. */
export const editDiff = (call: ToolCall, path: string): Effect.Effect<string | undefined> =>
  Effect.promise(async () => {
    const [{ structuredPatch }, current] = await Promise.all([import("diff"), contentOf(path)])
    const [before, after] = sides(call, current) ?? []
    if (before === undefined || after === undefined) return undefined
    // Comparing is quadratic, so a thorough rewrite is shown as all of one side, then all of the other.
    const [removed, added] = [marked("-", before), marked("+", after)]
    const hunks = structuredPatch(path, path, before, after, "", "", { context: 3, maxEditLength: MOST_EDITS })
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
