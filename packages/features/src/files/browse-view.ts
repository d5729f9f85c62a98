import { dirname } from "node:path"
import {
  clip,
  code,
  counted,
  dotted,
  fileSize,
  inline,
  italic,
  lines,
  paragraphs,
  pre,
  type RichText,
} from "@untether/chat"
import { type Listing, PAGE, type Preview } from "@untether/machine"
import { Schema } from "effect"

/** What a button does. */
export const Step = Schema.Struct({
  action: Schema.Literal("open", "get"),
  path: Schema.String,
  offset: Schema.optional(Schema.NonNegativeInt),
  /** The page of the directory above that it was opened from. */
  from: Schema.optional(Schema.NonNegativeInt),
})
export type Step = typeof Step.Type

interface Choice {
  readonly label: string
  readonly step: Step
}

export interface View {
  readonly body: RichText
  readonly rows: ReadonlyArray<ReadonlyArray<Choice>>
}

const LONGEST_NAME = 48

const lastRow = (path: string, { from }: Step, getLabel: string | false): ReadonlyArray<Choice> => [
  ...(path === "" ? [] : [{ label: "⬆️ Up", step: { action: "open", path: dirname(path), offset: from } } as const]),
  ...(getLabel ? [{ label: getLabel, step: { action: "get", path } } as const] : []),
]

const heading = (icon: string, label: string, path: string) =>
  inline(`${icon} `, code(label), path && " / ", code(path))

const listingView = (label: string, { path, entries, total }: typeof Listing.Type, step: Step): View => {
  const { offset = 0 } = step
  const page = (name: string, start: number): Choice => ({ label: name, step: { ...step, offset: start } })
  const range = total > PAGE && entries.length > 0 && `showing ${offset + 1}–${offset + entries.length}`
  return {
    body: lines(heading("📂", label, path), dotted(counted(total, "entry", "entries"), range)),
    rows: [
      ...entries.map(({ kind, name, path, size }): ReadonlyArray<Choice> => {
        const shown = clip(name, LONGEST_NAME)
        const text = kind === "directory" ? `📁 ${shown}/` : `📄 ${dotted(shown, fileSize(size))}`
        return [{ label: text, step: { action: "open", path, from: offset } }]
      }),
      [
        ...(offset > 0 ? [page("◀️ Previous", offset - PAGE)] : []),
        ...(offset + PAGE < total ? [page("Next ▶️", offset + PAGE)] : []),
      ],
      lastRow(path, step, path !== "" && total > 0 && "📦 Get as zip"),
    ].filter((row) => row.length > 0),
  }
}

const previewView = (label: string, { file, text, truncated }: typeof Preview.Type, step: Step): View => ({
  body: paragraphs(
    inline(heading("📄", label, file.path), ` (${fileSize(file.size)})`),
    text === undefined ? italic("This is not text, so there is no preview.") : pre(text),
    truncated && italic("Get the file to see the rest."),
  ),
  rows: [lastRow(file.path, step, file.size > 0 && "📎 Get file")],
})

/** What `step` led to, in the project called `label`. */
export const viewOf = (label: string, found: typeof Listing.Type | typeof Preview.Type, step: Step): View =>
  found._tag === "Listing" ? listingView(label, found, step) : previewView(label, found, step)
