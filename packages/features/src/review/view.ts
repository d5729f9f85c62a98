import {
  bold,
  cleanText,
  code,
  counted,
  dotted,
  inline,
  lines,
  type Piece,
  paragraphs,
  untappable,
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
import { firstFew } from "../lists.ts"

const MOST_LISTED = 25
const MOST_UNCOMPARED = 10

export const MARKS = {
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

export const shortCommit = (commit: string | undefined) => commit?.slice(0, 7) ?? ""

export const oneLine = (path: string) => cleanText(printable(path)).replaceAll("\n", "⏎")

/** Where the list is cut short, one source file must not be lost among a thousand of a build's. */
export const listed = <A extends { readonly path: string }>(
  items: ReadonlyArray<A>,
  line: (item: A) => Piece,
  most = MOST_LISTED,
) => firstFew(items.length <= most ? items : rarestFirst(items, ({ path }) => path), most, line)

export const lineCounts = (files: ReadonlyArray<DiffedFile>) => {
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

/** Why a changed file has no lines to show, if it has none. */
export const remarkOn = ({ change, lines: counts }: DiffedFile, hidden: boolean) =>
  REMARKS[change] ?? (hidden ? "content hidden" : counts ? undefined : "binary")

export const fileLine = (file: DiffedFile, hidden = false) => {
  const { path, change, renamedFrom } = file
  const facts = dotted(lineCounts([file]), remarkOn(file, hidden))
  const from = renamedFrom !== undefined && inline(code(oneLine(renamedFrom)), " → ")
  return inline(`${MARKS[change]} `, from, code(oneLine(path)), facts && ` ${facts}`)
}

export const summary = (title: string, diff: Diff) => {
  const hidden = new Set(diff.withheld)
  return paragraphs(
    lines(bold(untappable(title)), tally(diff.files)),
    listed(diff.files, (file) => fileLine(file, hidden.has(file.path))),
    notCompared(diff),
  )
}

export const planned = ({ files }: Restoration) =>
  listed(files, ({ path, action }) => inline(`• ${ACTIONS[action]} `, code(oneLine(path))))

export const named = (paths: ReadonlyArray<string>) =>
  listed(
    paths.map((path) => ({ path })),
    ({ path }) => inline("• ", code(oneLine(path))),
  )

const headStays = ({ was, is }: NonNullable<Restoration["head"]>) => {
  const commit = (head: typeof was) => (head.commit ? code(shortCommit(head.commit)) : "no commit")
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
