import {
  bold,
  cleanText,
  code,
  counted,
  dotted,
  inline,
  italic,
  lines,
  type Piece,
  paragraphs,
  pre,
} from "@untether/chat"
import {
  type Diff,
  type DiffedFile,
  printable,
  type Restoration,
  rarestFirst,
  type SkipReason,
  type Unseen,
} from "@untether/machine"

const MOST_LISTED = 25
const MOST_UNCOMPARED = 10
/** More than this is easier to read as a document. */
const SHOWN_UP_TO = { characters: 3000, files: 10 }

const MARKS = {
  added: "➕",
  modified: "✏️",
  deleted: "➖",
  renamed: "➡️",
  unrecorded: "❔",
  repository: "❔",
  staged: "❔",
}
const REMARKS: Partial<Record<DiffedFile["change"], string>> = {
  unrecorded: "changed, but not in the snapshot",
  repository: "a repository with changes of its own",
  staged: "changed only in the index",
}
const ACTIONS = { revert: "revert", remove: "remove", recreate: "bring back" }
const SKIPS: Record<SkipReason, string> = {
  "changed-since": "changed since",
  blocked: "other files are in its way",
  unrecorded: "not in the snapshot",
  "only-copy": "may be the only copy",
  "in-use": "a database that may be open",
  failed: "could not be written",
}

const oneLine = (path: string) => cleanText(printable(path)).replaceAll("\n", "⏎")

/** Where the list is cut short, one source file must not be lost among a thousand of a build's. */
const listed = <A extends { readonly path: string }>(
  items: ReadonlyArray<A>,
  line: (item: A) => Piece,
  most = MOST_LISTED,
) => {
  if (items.length <= most) return lines(...items.map(line))
  const first = rarestFirst(items, ({ path }) => path).slice(0, most)
  return lines(...first.map(line), `and ${items.length - most} more`)
}

const lineCounts = (files: ReadonlyArray<DiffedFile>) => {
  const sum = (side: "added" | "removed") => files.reduce((total, file) => total + (file.lines?.[side] ?? 0), 0)
  return [sum("added") > 0 && `+${sum("added")}`, sum("removed") > 0 && `−${sum("removed")}`].filter(Boolean).join(" ")
}

/** `2 files changed · +12 −3`. */
export const tally = (files: ReadonlyArray<DiffedFile>) =>
  dotted(`${counted(files.length, "file")} changed`, lineCounts(files))

export const notCompared = ({ uncompared, holdsPrivateState }: Unseen) =>
  (uncompared.length > 0 || holdsPrivateState) &&
  lines(
    "Not compared:",
    listed(
      uncompared,
      ({ path, changed }) => inline("• ", code(oneLine(path)), changed && " has changed"),
      MOST_UNCOMPARED,
    ),
    holdsPrivateState && "• the bridge's and the agents' own files",
  )

export const summary = (title: string, diff: Diff) => {
  const { files, withheld, truncated } = diff
  const hidden = new Set(withheld)
  const line = (file: DiffedFile) => {
    const { path, change, renamedFrom } = file
    const remark = REMARKS[change] ?? (hidden.has(path) ? "content hidden" : !file.lines && "binary")
    const facts = dotted(lineCounts([file]), remark)
    const from = renamedFrom !== undefined && inline(code(oneLine(renamedFrom)), " → ")
    return inline(`${MARKS[change]} `, from, code(oneLine(path)), facts && ` ${facts}`)
  }
  return paragraphs(
    lines(bold(title), tally(files)),
    listed(files, line),
    notCompared(diff),
    truncated && italic("The diff is too long to send whole, so it stops early."),
  )
}

/** One file's part of a patch, without git's headers, which would fill a phone's screen. */
const section = (part: string) => {
  const rows = part.trimEnd().split("\n")
  const start = rows.findIndex((row) => row.startsWith("@@"))
  if (start < 0) return false
  const header = rows.slice(0, start).findLast((row) => /^(---|\+\+\+) "?[ab]\//.test(row)) ?? ""
  const hunks = rows.slice(start).map((row) => row.replace(/^@@ -\S+ \+(\d+)\S* @@.*/s, "@@ line $1"))
  return lines(
    bold(oneLine(header.replace(/^.{4}("?)[ab]\//, "$1").trimEnd())),
    pre(cleanText(hunks.join("\n")), "diff"),
  )
}

/** The patch for the chat itself, unless it is too long for that. */
export const shortPatch = ({ patch, files }: Diff) => {
  if (files.length > SHOWN_UP_TO.files || patch.length > 2 * SHOWN_UP_TO.characters) return undefined
  const shown = paragraphs(...patch.split("\ndiff --git ").map(section))
  return shown.text.length <= SHOWN_UP_TO.characters ? shown : undefined
}

export const planned = ({ files }: Restoration) =>
  listed(files, ({ path, action }) => inline(`• ${ACTIONS[action]} `, code(oneLine(path))))

export const named = (paths: ReadonlyArray<string>) =>
  listed(
    paths.map((path) => ({ path })),
    ({ path }) => inline("• ", code(oneLine(path))),
  )

const headStays = ({ was, is }: NonNullable<Restoration["head"]>) => {
  const commit = (head: typeof was) => (head.commit ? code(head.commit.slice(0, 7)) : "no commit")
  const branch = (head: typeof was) => (head.branch ? code(oneLine(head.branch)) : commit(head))
  return was.commit && was.branch !== is.branch
    ? inline("The branch stays: it is ", branch(is), ", and was ", branch(was), " before that turn.")
    : inline("Commits stay: HEAD is at ", commit(is), ", and was at ", commit(was), " before that turn.")
}

/** All that an undo leaves as it is. */
export const leftAlone = (restoration: Restoration) => {
  const { skipped, head, staged } = restoration
  return paragraphs(
    skipped.length > 0 &&
      lines(
        "Left alone:",
        listed(skipped, ({ path, reason }) => inline("• ", code(oneLine(path)), ` ${SKIPS[reason]}`)),
      ),
    notCompared(restoration),
    lines(
      head && headStays(head),
      staged.length > 0 && `What is staged for ${staged.length} of these files stays staged.`,
    ),
  )
}
