import type { HelpDoc } from "@effect/cli/HelpDoc"
import type { Span } from "@effect/cli/HelpDoc/Span"

/** An argument or a flag, as its command declared it. */
export interface Entry {
  /** An argument's one name in brackets, or a flag's name and its opposite's. */
  readonly names: ReadonlyArray<string>
  /** What a flag takes, if it takes anything. */
  readonly value: string | undefined
  readonly about: string
}

const textOf = (span: Span): string => {
  if (span._tag === "Sequence") return textOf(span.left) + textOf(span.right)
  return typeof span.value === "string" ? span.value : textOf(span.value)
}

const blocksOf = (doc: HelpDoc): ReadonlyArray<HelpDoc> =>
  doc._tag === "Sequence" ? [...blocksOf(doc.left), ...blocksOf(doc.right)] : [doc]

const paragraphsOf = (doc: HelpDoc) =>
  blocksOf(doc).flatMap((block) => (block._tag === "Paragraph" ? [textOf(block.value)] : []))

export const plainText = (doc: HelpDoc): string => paragraphsOf(doc).join(" ")

/** Of what @effect/cli says about each, the first paragraph is the type, the second ours, and the rest stock. */
export const readHelp = (doc: HelpDoc): ReadonlyArray<Entry> => {
  const entries = new Map<string, Entry>()
  for (const [label, body] of blocksOf(doc).flatMap((it) => (it._tag === "DescriptionList" ? it.definitions : []))) {
    const [, about = "", ...stock] = paragraphsOf(body)
    const [name = "", value] = textOf(label).split(" ")
    const optional = name.startsWith("<") && stock.length > 0
    const names = [...(entries.get(about)?.names ?? []), optional ? name.replace(/<(.*)>(.*)/, "[$1$2]") : name]
    entries.set(about, { names, value, about })
  }
  return [...entries.values()]
}
