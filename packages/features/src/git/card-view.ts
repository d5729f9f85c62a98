import {
  bold,
  type Content,
  cleanText,
  clip,
  code,
  counted,
  dotted,
  gist,
  inline,
  lines,
  link,
  type Piece,
  sentence,
  untappable,
} from "@untether/chat"
import type { BaseStatus, BranchStatus, Head, PullRequest, RemoteStatus, Worktree } from "@untether/machine"
import { Array as Arr } from "effect"
import { shortCommit } from "../review/view.ts"
import { button, type StepName } from "./buttons.ts"

const MOST_CHECKS_NAMED = 3

/** What is known of the branch's pull request. A string says why nothing is. */
export type PullRequestNews = PullRequest | string | undefined

/** A sentence that holds what git or a repository gave, such as a branch's name. */
export const cleanSentence = (text: string) => sentence(cleanText(text))

const headName = ({ branch, commit }: Head) => cleanText(branch ?? `detached at ${shortCommit(commit)}`)

const againstBase = ({ name, ahead, behind, merged }: BaseStatus) => {
  if (ahead > 0 && merged) return `Its changes are in \`${name}\` already, squashed or rebased`
  const lead = ahead === 0 ? `No commits that \`${name}\` lacks` : `${counted(ahead, "commit")} ahead of \`${name}\``
  return dotted(lead, behind > 0 && `${behind} behind`)
}

const againstRemote = ({ remote, exists, unpushed, behind }: RemoteStatus) => {
  if (!exists) return `Not on \`${remote}\``
  const lead = unpushed > 0 ? `${counted(unpushed, "commit")} not pushed to \`${remote}\`` : `Pushed to \`${remote}\``
  return dotted(lead, behind > 0 && `${behind} more there`)
}

const pullRequestLines = (news: PullRequestNews): Piece => {
  if (typeof news === "string") return cleanSentence(news)
  if (news?._tag === "SignedOut") return sentence("For pull requests, run `gh auth login` on the project's machine.")
  if (news?._tag !== "Found") return undefined
  const { passed, pending, failed } = news.checks
  const names = failed.slice(0, MOST_CHECKS_NAMED).map((name) => cleanText(gist(name, 40)))
  const checks = dotted(
    failed.length > 0 && `${failed.length} failed (${names.join(", ")}${failed.length > names.length ? ", …" : ""})`,
    pending > 0 && `${pending} running`,
    passed > 0 && `${passed} passed`,
  )
  return lines(
    inline(link(`Pull request #${news.number}`, news.url), ` · ${news.state}`),
    checks && untappable(`Checks: ${checks}`),
  )
}

/** The steps that apply, each with its button's label. */
const stepsFor = (status: BranchStatus, news: PullRequestNews): ReadonlyArray<readonly [StepName, string]> => {
  const { head, operation, base, uncommitted, remote, baseUnpushed, removable, hasGh } = status
  const ready = head.branch !== undefined && !operation
  const hasWork = ready && base?.isBranch === true && !base.merged
  const mayOpen =
    typeof news !== "object" || news._tag === "None" || (news._tag === "Found" && /merged|closed/.test(news.state))
  const all: ReadonlyArray<readonly [StepName, string, boolean]> = [
    ["commit", "Commit…", ready && uncommitted > 0],
    ["push", "Push…", ready && (remote?.unpushed ?? 0) > 0 && !base?.merged],
    ["pushbase", `Push ${clip(cleanText(base?.name ?? ""), 16)}…`, base?.merged === true && baseUnpushed > 0],
    ["pr", "Pull request…", hasWork && hasGh && mayOpen],
    ["merge", "Merge…", hasWork],
    ["remove", "Remove…", removable],
  ]
  return all.flatMap(([name, label, applies]) => (applies ? [[name, label] as const] : []))
}

export const card = (id: string, where: string, status: BranchStatus, news?: PullRequestNews): Content => {
  const { head, operation, base, uncommitted, remote, baseUnpushed, hasRemotes } = status
  const facts = [
    operation && `⚠️ A ${operation} is unfinished. Reply to this message to have the agent deal with it.`,
    !operation && !head.branch && "⚠️ This is on no branch. Reply to this message to have the agent make one.",
    !head.commit && "No commits yet",
    base && againstBase(base),
    uncommitted > 0 ? `${counted(uncommitted, "file")} uncommitted` : "Nothing uncommitted",
    hasRemotes
      ? remote && !(base?.merged && (!remote.exists || remote.unpushed > 0)) && againstRemote(remote)
      : "No remote",
    base?.merged && baseUnpushed > 0 && `\`${base.name}\` has ${counted(baseUnpushed, "commit")} to push`,
  ]
  // The last two never lead to a confirmation, so a step's button is never alone in its row.
  const buttons = [
    ["diff", "Diff"],
    ...stepsFor(status, news),
    ["trees", "Worktrees"],
    hasRemotes ? ["fetch", "Fetch"] : ["refresh", "Refresh"],
  ] as const
  return {
    body: lines(
      bold(untappable(dotted(headName(head), where))),
      ...facts.map((fact) => fact && cleanSentence(fact)),
      pullRequestLines(news),
    ),
    buttons: Arr.chunksOf(
      buttons.map(([action, label], at) => button(label, id, action, at % 2 === 0 ? "left" : "right")),
      2,
    ),
  }
}

/** `cardId` is absent for a worktree that no message can reach. */
export const worktreeList = (
  where: string,
  worktrees: ReadonlyArray<Worktree & { readonly cardId: string | undefined }>,
  unlisted: number,
): Content => {
  const elsewhere = worktrees.filter(({ cardId }) => cardId === undefined)
  return {
    body: lines(
      bold(untappable(dotted("Worktrees", where))),
      "Tap one to see its branch.",
      unlisted > 0 && sentence(`${unlisted} more are not listed. \`/git @branch\` shows any of them.`),
      elsewhere.length > 0 && "Elsewhere on the machine:",
      ...elsewhere.map(({ head, path }) => inline("• ", code(headName(head)), " in ", code(cleanText(path)))),
    ),
    buttons: worktrees.flatMap(({ cardId, head, reach, ahead }) => {
      const label = dotted(
        clip(headName(head), 32),
        reach === "project" && "the project",
        ahead > 0 && `${ahead} ahead`,
      )
      return cardId === undefined ? [] : [[button(label, cardId, "show")]]
    }),
  }
}
