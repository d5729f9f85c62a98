import { quoted } from "@untether/bridge/api"
import { bold, cleanText, gist, lines, link, paragraphs, pre, untappable } from "@untether/chat"
import { GIT_STEP_MINUTES, type GitOutcome, type GitPlan, printable } from "@untether/machine"
import { Match } from "effect"
import { lastLines } from "../output/readable.ts"
import { named, shortCommit } from "../review/view.ts"
import { cleanSentence } from "./card-view.ts"
import { fateOfBranch } from "./confirmation-view.ts"
import type { Confirmation } from "./records.ts"

/** A hook says what is wrong last. All of a longer output comes as a file. */
export const OUTPUT_SHOWN = 1500
const OUTPUT_FOR_AGENT = 8000
const MOST_CONFLICTS_TOLD = 50

export const WORDING: Record<GitPlan["_tag"], { readonly doing: string; readonly notDone: string }> = {
  Commit: { doing: "Committing…", notDone: "Not committed" },
  Push: { doing: "Pushing…", notDone: "Not pushed" },
  PullRequest: { doing: "Opening the pull request…", notDone: "No pull request was opened" },
  Merge: { doing: "Merging…", notDone: "Not merged" },
  Remove: { doing: "Removing…", notDone: "Not removed" },
}

const tail = (output: string, characters: number) =>
  cleanText(lastLines(output, { characters, lines: Number.POSITIVE_INFINITY }))

export const gitOutput = (output: string) => pre(tail(output, OUTPUT_SHOWN))

const pushIn = (plan: GitPlan) => (plan._tag === "Push" ? plan : plan._tag === "PullRequest" ? plan.push : undefined)

const success = ({ plan, message }: Confirmation, { commit, url, paths = [], warning }: GitOutcome) =>
  Match.valueTags(plan, {
    Commit: () =>
      lines(
        bold(cleanSentence(`✓ Committed \`${shortCommit(commit)}\``)),
        untappable(cleanText(gist(message.split("\n")[0] ?? "", 100))),
        paths.length > 0 && lines("A hook added:", named(paths)),
      ),
    Push: ({ branch, remote }) => bold(cleanSentence(`✓ Pushed \`${branch}\` to \`${remote}\``)),
    PullRequest: () => lines(bold("✓ Opened the pull request"), url && link(url, url)),
    Merge: ({ branch, base }) => bold(cleanSentence(`✓ Merged \`${branch}\` into \`${base}\``)),
    Remove: (removal) =>
      lines(bold("✓ Removed the worktree"), !warning && cleanSentence(fateOfBranch(removal, true) ?? "")),
  })

const afterInterruption = (plan: GitPlan) => {
  if (plan._tag === "Commit")
    return "If the branch has the commit, `git status` shows it reversed until you run `git reset` there."
  if (plan._tag === "Merge" && plan.checkout !== undefined)
    return `If \`${plan.base}\` lacks the merge, run \`git reset --merge\` in \`${plan.checkout}\`.`
  return "The branch's card shows where things stand."
}

const failure = (plan: GitPlan, { result, paths = [], warning }: GitOutcome) => {
  const { notDone } = WORDING[plan._tag]
  const restored = plan._tag === "Merge" && !warning && cleanSentence(`\`${plan.base}\` is as it was.`)
  switch (result) {
    case "conflict":
      return lines(bold(`${notDone}: these files conflict`), named(paths), restored)
    case "rejected":
      return lines(
        bold(notDone),
        cleanSentence(`\`${pushIn(plan)?.remote}\` has commits that this branch lacks. They must be merged in first.`),
      )
    case "cancelled":
      // A hook on the remote runs once the commits are there.
      return pushIn(plan)
        ? lines(bold("Cancelled"), "It may have reached the remote already. Fetch, on the branch's card, will show.")
        : lines(bold(`${notDone}: cancelled`), restored)
    case "interrupted":
      return lines(
        bold("Interrupted"),
        "untether's worker ended during this, so it may be done or half done. It has not been run again.",
        cleanSentence(afterInterruption(plan)),
      )
    case "timed-out":
      return lines(
        bold(`Stopped after ${GIT_STEP_MINUTES} minutes`),
        "A hook may be stuck, or waiting for a passphrase. Try it in a terminal.",
        restored,
      )
    default:
      return lines(bold(notDone), restored)
  }
}

export const outcomeView = (confirmation: Confirmation, outcome: GitOutcome) =>
  paragraphs(
    outcome.result === "done" ? success(confirmation, outcome) : failure(confirmation.plan, outcome),
    outcome.warning && cleanSentence(`⚠️ ${outcome.warning}`),
    gitOutput(outcome.output),
  )

/** What to ask of the agent after a failure, where it could help. */
export const taskAfter = ({ plan, step }: Confirmation, { result, output, paths = [] }: GitOutcome) => {
  const push = pushIn(plan)
  // The base's files are not in the folder that the agent would work in.
  if (plan._tag === "Remove" || (step._tag === "Push" && step.ofBase)) return undefined
  if (result === "conflict" && plan._tag === "Merge")
    return [
      `Merging this branch into ${plan.base} conflicts, and was rolled back. Merge ${plan.base} into this branch here, resolve the conflicts so that the intent of both sides is kept, and commit the merge. Leave ${plan.base} itself alone.`,
      quoted("Files that conflict", paths.slice(0, MOST_CONFLICTS_TOLD).map(printable).join("\n")),
    ].join("\n\n")
  if (result === "rejected" && push)
    return `Pushing was rejected, as ${push.remote}/${push.branch} has commits that this branch lacks. Fetch it, merge it into this branch, resolve any conflicts and commit. Do not push.`
  if (result !== "failed" || output === "") return undefined
  const command = { Commit: "git commit", Push: "git push", PullRequest: "Opening a pull request", Merge: "git merge" }
  return [
    `${command[plan._tag]} failed for this branch. Fix the cause if it is in the project's files, or else tell me what it is. Do not skip or change hooks, and do not commit or push.`,
    quoted("Its output", tail(output, OUTPUT_FOR_AGENT)),
  ].join("\n\n")
}
