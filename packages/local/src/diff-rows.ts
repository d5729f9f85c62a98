export interface DiffRow {
  readonly kind: "added" | "removed" | "same" | "hunk" | "note"
  /** With `text`, the whole row as it was given. */
  readonly sign: string
  readonly text: string
  /** In the new file, where a hunk's header has told it. */
  readonly line?: number | undefined
}

const KINDS: Record<string, DiffRow["kind"]> = { "+": "added", "-": "removed", " ": "same", "": "same" }

/** Reads git's diffs, those of `/diff`, and bare rows with no header. */
export const diffRows = (diff: string): ReadonlyArray<DiffRow> => {
  const rows = diff.split("\n")
  // Only before a hunk, since a removed `-- comment` can look the same.
  const namesFiles = (at: number) =>
    rows[at]?.startsWith("--- ") && rows[at + 1]?.startsWith("+++ ") && rows[at + 2]?.startsWith("@@")
  let next: number | undefined
  return rows.map((row, at) => {
    if (row.startsWith("@@")) {
      const start = /^@@ (?:line |-\S+ \+)(\d+)/.exec(row)?.[1]
      next = start === undefined ? undefined : Number(start)
      return { kind: "hunk", sign: "", text: row }
    }
    const kind = KINDS[row.charAt(0)]
    if (!kind || namesFiles(at) || namesFiles(at - 1)) return { kind: "note", sign: "", text: row }
    const line = kind === "removed" || next === undefined ? undefined : next++
    return { kind, sign: row.charAt(0), text: row.slice(1), line }
  })
}
