// A reply is traced through the text that it was made to, so it holds however the files have changed since.
import type { PointedAt } from "@untether/bridge/api"
import type { Message } from "@untether/chat"
import { Array as Arr } from "effect"
import { lineAfter, markedLine } from "./hunks.ts"

interface Row {
  readonly path: string
  /** Of a removed row, the line that now follows it. */
  readonly line: number
  readonly text: string
  readonly offset: number
}

/** The rows of every hunk in a message. */
const rowsIn = (shown: string): ReadonlyArray<Row> => {
  const all = shown.split("\n")
  const rows: Array<Row> = []
  let path: string | undefined
  let [line, offset] = [0, 0]
  for (const [index, text] of all.entries()) {
    const isRow = /^([-+ \\]|$)/.test(text) || markedLine(text) !== undefined
    if (!isRow) path = markedLine(all[index + 1]) === undefined ? undefined : text
    else if (path !== undefined) {
      if (text !== "" && markedLine(text) === undefined) rows.push({ path, line, text, offset })
      line = lineAfter(text, line)
    }
    offset += text.length + 1
  }
  return rows
}

/** Telegram's offset is only rough, and the same words may be there several times. */
const nearest = (shown: string, quote: string, near: number) => {
  const [before, after] = [shown.lastIndexOf(quote, near), shown.indexOf(quote, near)]
  return before < 0 || (after >= 0 && after - near < near - before) ? after : before
}

const isChange = ({ text }: Row) => /^[-+]/.test(text)

/** `src/cart.ts:7`, or `src/cart.ts:7-9`. */
const placeOf = (rows: Arr.NonEmptyReadonlyArray<Row>) => {
  const { path, line } = rows[0]
  const kept = rows.filter(({ text }) => !/^[-\\]/.test(text)).map((row) => row.line)
  const [first, last] = [kept[0], kept.at(-1)]
  if (first === undefined) return line > 0 ? `${path}:${line} (removed there)` : `${path} (removed)`
  return first === last ? `${path}:${first}` : `${path}:${first}-${last}`
}

/** The place in the files that a reply to a diff means, with the rows that were shown there. */
export const pointedAtInDiff = ({
  replyTo,
  quote,
  quoteAt = 0,
}: Pick<Message, "replyTo" | "quote" | "quoteAt">): PointedAt | undefined => {
  const shown = replyTo?.text ?? ""
  const all = rowsIn(shown)
  const start = quote === undefined ? 0 : nearest(shown, quote, quoteAt)
  const end = start + (quote ?? shown).length
  const rows = start < 0 ? [] : all.filter(({ offset, text }) => offset < end && offset + text.length > start)
  const meant = quote === undefined ? rows.filter(isChange) : rows
  if (!Arr.isNonEmptyReadonlyArray(meant)) return undefined
  const places = Arr.groupWith(meant, (one, other) => one.path === other.path).map(placeOf)
  const material = quote === undefined || places.length > 1 ? (quote ?? shown) : rows.map(({ text }) => text).join("\n")
  return { heading: `Replying to the diff at ${places.join(", ")}`, material }
}
