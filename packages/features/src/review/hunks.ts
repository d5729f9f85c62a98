// A patch as a phone shows it: a file's name, then hunks that each begin with their line, and none of git's headers.
import { bold, cleanText, clip, lines, paragraphs, pre, untappable } from "@untether/chat"
import type { Diff } from "@untether/machine"
import { oneLine } from "./view.ts"

/** More than this is read file by file. */
export const MOST_FILES = 10
const LONGEST_ROW = 1000

/** A file that was deleted has no lines to count. */
const marker = (line: number) => (line > 0 ? `@@ line ${line}` : "@@ removed")

/** The line that a hunk begins at, if this row begins one. */
export const markedLine = (row: string | undefined) => {
  const found = /^@@ (?:line (\d+)|removed)$/.exec(row ?? "")
  return found ? Number(found[1] ?? 0) : undefined
}

/** The line of the file that the next row is at. Removed rows, and git's `\ No newline`, are not in the file. */
export const lineAfter = (row: string, line: number) => markedLine(row) ?? (/^[-\\]/.test(row) ? line : line + 1)

/** One row stays one row, or the lines after it would be miscounted. */
const shownRow = (row: string) => {
  const start = /^@@ -\S+ \+(\d+)/.exec(row)?.[1]
  if (start !== undefined) return marker(Number(start))
  return cleanText(row.replace(/\r$/, "").replace(/[\r\u2028\u2029]/g, "⏎")) || " "
}

const sectionsOf = (patch: string) =>
  patch.split("\ndiff --git ").flatMap((part) => {
    const rows = part.replace(/\n$/, "").split("\n")
    const start = rows.findIndex((row) => row.startsWith("@@"))
    const header = rows.slice(0, start).findLast((row) => /^(---|\+\+\+) "?[ab]\//.test(row)) ?? ""
    const path = header.replace(/^.{4}("?)[ab]\//, "$1").trimEnd()
    return start < 0 ? [] : { path, rows: rows.slice(start).map(shownRow) }
  })

/** A name never begins as a row does, so that a quote can be traced back to its file. */
export const section = (path: string, rows: ReadonlyArray<string>) =>
  lines(bold(untappable(oneLine(path).replace(/^(?=[-+ \\])/, "./"))), pre(rows.join("\n"), "diff"))

/** The whole patch, if it is within `room` characters. */
export const shortPatch = ({ patch, files }: Diff, room: number) => {
  if (files.length > MOST_FILES || patch.length > 2 * room) return undefined
  const shown = paragraphs(...sectionsOf(patch).map(({ path, rows }) => section(path, rows)))
  return shown.text.length <= room ? shown : undefined
}

/** One file's patch, in parts that each fit a message and begin with their line. */
export const partsOf = (patch: string, room: number) => {
  const parts: Array<{ rows: Array<string>; size: number; clipped: boolean }> = []
  let line = 0
  for (const whole of sectionsOf(patch).flatMap(({ rows }) => rows)) {
    const row = clip(whole, LONGEST_ROW)
    let part = parts.at(-1)
    if (!part || part.size + row.length > room) {
      if (markedLine(part?.rows.at(-1)) !== undefined) part?.rows.pop()
      part = { rows: markedLine(row) === undefined ? [marker(line)] : [], size: 0, clipped: false }
      parts.push(part)
    }
    part.rows.push(row)
    part.size += row.length + 1
    part.clipped ||= row !== whole
    line = lineAfter(row, line)
  }
  return parts
}
