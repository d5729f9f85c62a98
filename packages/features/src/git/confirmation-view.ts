import {
  type Button,
  bold,
  type Content,
  cleanText,
  clip,
  code,
  counted,
  gist,
  inline,
  italic,
  lines,
  type Piece,
  paragraphs,
  pre,
  untappable,
} from "@untether/chat"
import type { Commits, GitPlan, LeftOut, Push, Suspect } from "@untether/machine"
import { Match } from "effect"
import { firstFew } from "../lists.ts"
import { fileLine, listed, named, oneLine, shortCommit, tally } from "../review/view.ts"
import { button, rowWith } from "./buttons.ts"
import { cleanSentence } from "./card-view.ts"
import type { Confirmation } from "./records.ts"

const MOST_COMMITS = 10
const MOST_REMOTES = 6

type Plan<Tag> = Extract<GitPlan, { readonly _tag: Tag }>

interface View {
  readonly question: string
  readonly details: ReadonlyArray<Piece>
  /** Repeats the verb. Absent when there is nothing to confirm. */
  readonly verb: string | undefined
  /** Buttons that show the confirmation again in another form. */
  readonly choices?: ReadonlyArray<Button>
}

const LEFT_OUT: Record<LeftOut["reason"], string> = {
  private: "never committed",
  repository: "a repository of its own",
  staged: "changed only in the index",
  outside: "outside the project's folder",
}
const SUSPECT: Record<Suspect["reason"], string> = {
  name: "by its name",
  content: "holds a key or token",
  "no-filter": "its git filter is not set up",
}

const under = (heading: string, list: Piece, count: number) => count > 0 && lines(cleanSentence(heading), list)

const withReasons = <Reason extends string>(
  heading: string,
  files: ReadonlyArray<{ readonly path: string; readonly reason: Reason }>,
  words: Record<Reason, string>,
) =>
  under(
    heading,
    listed(files, ({ path, reason }) => inline("• ", code(oneLine(path)), ` ${words[reason]}`)),
    files.length,
  )

const paths = (heading: string, all: ReadonlyArray<string>) => under(heading, named(all), all.length)

const commitList = ({ count, subjects }: Commits) =>
  firstFew(subjects, MOST_COMMITS, (subject) => untappable(`• ${cleanText(gist(subject, 72))}`), count)

const messageBlock = (message: string, what: string) =>
  lines(pre(cleanText(message)), italic(`To change ${what}, reply with your own.`))

const commit = (id: string, plan: Plan<"Commit">, { step, message }: Confirmation): View => {
  const { head, author, files, uncertain, suspects, leftOut } = plan
  const included = step._tag === "Commit" && step.withSecrets
  const hasAny = files.length + uncertain.length > 0
  return {
    question: hasAny ? `Commit to \`${head.branch}\`?` : "Nothing is safe to commit",
    details: [
      files.length > 0 &&
        lines(
          tally(files),
          listed(files, (file) => fileLine(file)),
        ),
      paths("Also, if their git filter finds a change:", uncertain),
      withReasons(
        included ? "⚠️ Included, but may be secret:" : "⚠️ Left out, as they may be secret:",
        suspects,
        SUSPECT,
      ),
      withReasons("Left out:", leftOut, LEFT_OUT),
      hasAny && lines(inline("As ", code(cleanText(author))), messageBlock(message, "the message")),
    ],
    verb: hasAny ? "Commit" : undefined,
    choices:
      suspects.length > 0
        ? [button(included ? "Leave out possible secrets…" : "Include possible secrets…", id, "secrets")]
        : [],
  }
}

const pushWarnings = ({ remote, behind, suspects }: Push) =>
  paragraphs(
    behind > 0 &&
      cleanSentence(
        `⚠️ \`${remote}\` has ${counted(behind, "commit")} that this branch lacks, so it will likely refuse.`,
      ),
    paths("⚠️ These commits add files that may be secret:", suspects),
  )

const remoteChoices = (id: string, { otherRemotes }: Push) =>
  otherRemotes.slice(0, MOST_REMOTES).map((name, at) => button(`To ${clip(name, 24)} instead…`, id, "remote", at))

const push = (id: string, plan: Plan<"Push">): View => ({
  question: `Push \`${plan.branch}\` to \`${plan.remote}\`?`,
  details: [
    lines(
      `${counted(plan.unpushed, "commit")}${plan.exists ? "" : ", as a new branch there"}`,
      commitList(plan.commits),
    ),
    pushWarnings(plan),
  ],
  verb: "Push",
  choices: remoteChoices(id, plan),
})

const pullRequest = (id: string, { base, commits, push: first }: Plan<"PullRequest">, message: string): View => ({
  question: `Open a pull request from \`${first.branch}\` into \`${base}\`?`,
  details: [
    lines(
      counted(commits.count, "commit"),
      (!first.exists || first.unpushed > 0) && cleanSentence(`The branch is pushed to \`${first.remote}\` first.`),
    ),
    pushWarnings(first),
    messageBlock(message, "the title (the first line) and description"),
  ],
  verb: "Open pull request",
  choices: remoteChoices(id, first),
})

const merge = ({ branch, base, checkout, commits, uncommitted, baseBehind }: Plan<"Merge">): View => ({
  question: `Merge \`${branch}\` into \`${base}\`?`,
  details: [
    lines(counted(commits.count, "commit"), commitList(commits)),
    lines(
      uncommitted > 0 && `⚠️ Not included: ${counted(uncommitted, "uncommitted file")}.`,
      baseBehind > 0 && cleanSentence(`⚠️ \`${base}\` is ${counted(baseBehind, "commit")} behind its remote.`),
      cleanSentence(`${checkout ? `This changes the files in \`${checkout}\`. ` : ""}Nothing is pushed.`),
    ),
  ],
  verb: "Merge",
})

export const fateOfBranch = ({ head: { branch, commit: at }, base, deletesBranch }: Plan<"Remove">, done: boolean) => {
  if (branch === undefined) return undefined
  if (deletesBranch)
    return done
      ? `The branch was deleted, at \`${shortCommit(at)}\`.`
      : `The branch \`${branch}\` goes too, as \`${base?.name}\` has all its changes.`
  const unmerged = base && !base.merged && `, with ${counted(base.ahead, "commit")} that \`${base.name}\` lacks`
  return `The branch \`${branch}\` stays${unmerged || ""}.`
}

const remove = (plan: Plan<"Remove">): View => {
  const { path, operation, stranded, uncommitted, ignored, submodules } = plan
  const fate = fateOfBranch(plan, false)
  const lost = uncommitted.length + ignored.length + submodules.length + stranded.count > 0
  return {
    question: "Remove this worktree?",
    details: [
      lines(code(cleanText(path)), fate && cleanSentence(fate)),
      operation && `⚠️ Its unfinished ${operation} will be lost.`,
      under("⚠️ Commits on no branch, which will be lost:", commitList(stranded), stranded.count),
      paths("⚠️ Uncommitted, and will be lost:", uncommitted),
      paths("⚠️ Ignored by git, and will be lost:", ignored),
      paths("⚠️ Submodules, whose unpushed commits will be lost:", submodules),
      "Its sessions are closed, with what they left running and you have not kept.",
    ],
    verb: lost ? "Remove, and lose these" : "Remove",
  }
}

export const confirmationView = (id: string, confirmation: Confirmation, note?: string): Content => {
  const { plan, side, message } = confirmation
  const {
    question,
    details,
    verb,
    choices = [],
  } = Match.valueTags(plan, {
    Commit: (each) => commit(id, each, confirmation),
    Push: (each) => push(id, each),
    PullRequest: (each) => pullRequest(id, each, message),
    Merge: merge,
    Remove: remove,
  })
  const cancel = button("Cancel", id, "cancel")
  const style = plan._tag === "Remove" ? "danger" : "primary"
  return {
    body: paragraphs(note && italic(note), bold(cleanSentence(question)), ...details),
    buttons: [
      ...choices.map((choice) => [choice]),
      verb ? rowWith(side, { ...button(verb, id, "go"), style }, cancel) : [cancel],
    ],
  }
}
