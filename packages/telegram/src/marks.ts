import type { Words } from "./update.ts"

/** What a person types around text, which Telegram's apps remove and send as an entity. */
const MARKS = new Map([
  ["bold", "**"],
  ["italic", "__"],
  ["strikethrough", "~~"],
  ["spoiler", "||"],
  ["code", "`"],
  ["pre", "```"],
])

const marksOf = ({ type = "", url }: NonNullable<Words["entities"]>[number]) => {
  if (url) return ["[", `](${url})`]
  if (type.endsWith("blockquote")) return ["> ", ""]
  const mark = MARKS.get(type)
  return mark === undefined ? undefined : [mark, mark]
}

/** The text as it was probably typed, if any of it arrived as formatting. */
export const withMarks = ({ text = "", entities = [] }: Words): string | undefined => {
  const before = new Map<number, string>()
  const after = new Map<number, string>()
  for (const entity of entities.toSorted((a, b) => a.offset - b.offset || b.length - a.length)) {
    const [open, close] = marksOf(entity) ?? []
    if (open === undefined) continue
    const end = entity.offset + entity.length
    before.set(entity.offset, (before.get(entity.offset) ?? "") + open)
    after.set(end, close + (after.get(end) ?? ""))
  }
  if (before.size === 0) return undefined
  const marksAt = (index: number) => (after.get(index) ?? "") + (before.get(index) ?? "")
  return text.replace(/./gs, (unit, index: number) => marksAt(index) + unit) + marksAt(text.length)
}
