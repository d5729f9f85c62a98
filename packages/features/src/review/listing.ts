// A change that is too large for one message: a paged list of its files, and a page for each.
import { collection, Origin } from "@untether/bridge/api"
import {
  Button,
  bold,
  type Content,
  dotted,
  italic,
  lines,
  type Piece,
  paragraphs,
  RichText,
  sentence,
  untappable,
  wholeCharacter,
} from "@untether/chat"
import { type Diff, DiffedFile, KEPT_DAYS, rarestFirst } from "@untether/machine"
import { Array as Arr, Duration, Schema } from "effect"
import { partsOf, section } from "./hunks.ts"
import { Source } from "./source.ts"
import { fileLine, lineCounts, MARKS, notCompared, oneLine, remarkOn, tally } from "./view.ts"

const ON_A_PAGE = 8
const MOST_FILES = 5000
/** With its mark and counts, it fits a button on a phone. */
const LONGEST_NAME = 28

export const Listing = Schema.Struct({
  source: Source,
  origin: Origin,
  title: Schema.String,
  /** The counts, and all that could not be compared. */
  overview: RichText,
  files: Schema.Array(Schema.Struct({ ...DiffedFile.fields, hidden: Schema.Boolean })),
  /** Whether these are only some of the changed files, as `/diff <path>` chose them. */
  narrowed: Schema.Boolean,
  /** Rows for under the list. */
  buttons: Schema.Array(Schema.Array(Button)),
})
export type Listing = typeof Listing.Type

export const listings = collection("review-listings", Listing, Duration.days(KEPT_DAYS))

/** Files that can be read come first, so that they are not lost among a build's. */
export const contentsOf = (diff: Diff, caveat: Piece): Pick<Listing, "overview" | "files"> => {
  const withheld = new Set(diff.withheld)
  const all = diff.files.map((file) => ({ ...file, hidden: withheld.has(file.path) }))
  const [readable, rest] = Arr.partition(all, (file) => remarkOn(file, file.hidden) !== undefined)
  const cut = all.length > MOST_FILES && sentence(`Only ${MOST_FILES} are listed. \`/diff <folder>\` lists the others.`)
  return {
    overview: paragraphs(lines(tally(all), cut), notCompared(diff), caveat),
    files: [...readable, ...rarestFirst(rest, ({ path }) => path)].slice(0, MOST_FILES),
  }
}

const button = (label: string, id: string, ...action: ReadonlyArray<string | number>): Button => ({
  label,
  data: `diff:${action.join(".")}:${id}`,
})

const row = (...buttons: ReadonlyArray<Button | false>) => {
  const present = buttons.filter((each) => each !== false)
  return present.length > 0 ? [present] : []
}

/** A path's end says more than its start. */
const labelOf = (file: Listing["files"][number]) => {
  const path = oneLine(file.path)
  const end = path.slice(wholeCharacter(path, Math.max(0, path.length - LONGEST_NAME)))
  const name = end === path ? path : `…${end.replace(/^[^/]*(?=\/)/, "")}`
  return `${MARKS[file.change]} ${name} ${file.hidden ? "🔒" : lineCounts([file])}`.trimEnd()
}

export const listPage = (id: string, { title, overview, files, buttons }: Listing, page: number): Content => {
  const start = page * ON_A_PAGE
  const shown = files.slice(start, start + ON_A_PAGE)
  const end = start + shown.length
  const range = files.length > ON_A_PAGE && `Files ${start + 1}–${end} of ${files.length}.`
  return {
    body: paragraphs(
      lines(bold(untappable(title)), overview),
      [range, "Tap a file to read it."].filter(Boolean).join(" "),
    ),
    buttons: [
      ...shown.map((file, at) => [button(labelOf(file), id, "file", start + at, 0)]),
      ...row(
        page > 0 && button("‹ Previous", id, "list", page - 1),
        button("As a file", id, "send"),
        end < files.length && button("Next ›", id, "list", page + 1),
      ),
      ...buttons,
    ],
  }
}

/** `diff` is a fresh one, whose patch holds this file alone. */
export const filePage = (
  id: string,
  listing: Listing,
  index: number,
  wanted: number,
  diff: Diff,
  room: number,
): Content => {
  const { title, overview, files } = listing
  const path = files[index]?.path ?? ""
  const file = diff.files.find((each) => each.path === path)
  const parts = partsOf(diff.patch, room)
  const at = Math.min(wanted, parts.length - 1)
  const part = parts[at]
  const isLast = at >= parts.length - 1
  const alone = files.length === 1
  // Its name is above its lines, and need not be said twice.
  const isPlain = part !== undefined && file !== undefined && file.renamedFrom === undefined
  const position = dotted(
    !alone && `File ${index + 1} of ${files.length}`,
    parts.length > 1 && `part ${at + 1} of ${parts.length}`,
    !alone && isPlain && lineCounts([file]),
  )
  const gone = diff.uncompared.some((each) => each.path === path) ? "could not be compared" : "no longer differs"
  const facts = file ? fileLine(file, diff.withheld.includes(path)) : sentence(`\`${oneLine(path)}\` ${gone}.`)
  const cut = part?.clipped || (isLast && diff.truncated)
  const previous = at > 0 ? [index, at - 1] : index > 0 && [index - 1, 0]
  const next = isLast ? index + 1 < files.length && [index + 1, 0] : [index, at + 1]
  return {
    body: paragraphs(
      lines(bold(untappable(title)), alone && overview, position, !isPlain && facts),
      part && section(path, part.rows),
      cut &&
        italic(part?.clipped ? "Long lines are cut short." : "The diff is too long to show whole, so it stops here."),
    ),
    buttons: [
      ...row(
        previous && button("‹ Previous", id, "file", ...previous),
        alone ? button("As a file", id, "send") : button("All files", id, "list", Math.floor(index / ON_A_PAGE)),
        next && button("Next ›", id, "file", ...next),
      ),
      ...(alone ? listing.buttons : []),
    ],
  }
}
