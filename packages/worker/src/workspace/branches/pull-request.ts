import { clip } from "@untether/core/text"
import { type GitOutcome, type PullRequest, workspaceError } from "@untether/machine"
import { Effect, Schema } from "effect"
import { outcomeOf, type Programs } from "../programs.ts"
import { otherBase } from "./base.ts"
import { commitsIn, refuse, requireBranch } from "./checkout.ts"
import { planPush } from "./push.ts"
import type { Prepared, StepContext } from "./step.ts"

/** From `gh help exit-codes`. */
const NEEDS_LOGIN = 4
const READ_WITHIN = "20 seconds"

const text = Schema.optional(Schema.NullOr(Schema.String))
/** A check run has a `name` and a `conclusion`, and a commit status has a `context` and a `state`. */
const Check = Schema.Struct({ name: text, conclusion: text, context: text, state: text })
const View = Schema.Struct({
  number: Schema.Number,
  url: Schema.String.pipe(Schema.pattern(/^https?:\/\//)),
  state: Schema.Literal("OPEN", "MERGED", "CLOSED"),
  isDraft: Schema.Boolean,
  statusCheckRollup: Schema.NullOr(Schema.Array(Check)),
})
const STATES = { OPEN: "open", MERGED: "merged", CLOSED: "closed" } as const

/** An ending that is not known to be good counts as a failure. */
const verdictOf = ({ conclusion, state }: typeof Check.Type) => {
  const word = conclusion || state || "PENDING"
  if (["SUCCESS", "NEUTRAL", "SKIPPED"].includes(word)) return "passed"
  return ["PENDING", "EXPECTED"].includes(word) ? "pending" : "failed"
}

const found = ({ number, url, state, isDraft, statusCheckRollup }: typeof View.Type): PullRequest => {
  const that = (verdict: string) => (statusCheckRollup ?? []).filter((check) => verdictOf(check) === verdict)
  const failed = that("failed").map(({ name, context }) => name || context || "a check")
  return {
    _tag: "Found",
    number,
    url,
    state: isDraft && state === "OPEN" ? "draft" : STATES[state],
    checks: { passed: that("passed").length, pending: that("pending").length, failed },
  }
}

export const readPullRequest = Effect.fnUntraced(function* (directory: string, { gh }: Programs) {
  const wanted = Object.keys(View.fields).join()
  const { result, code, stdout, output } = yield* gh(directory, ["pr", "view", "--json", wanted], {
    limit: READ_WITHIN,
  })
  const unreadable = (why: string) => workspaceError("failed", `The pull request could not be read: ${clip(why, 200)}`)
  if (result === "done")
    return yield* Effect.mapBoth(Schema.decode(Schema.parseJson(View))(stdout), {
      onSuccess: found,
      onFailure: () => unreadable("`gh` gave an answer that is not understood."),
    })
  if (code === NEEDS_LOGIN) return { _tag: "SignedOut" } as const
  if (output.includes("no pull requests found")) return { _tag: "None" } as const
  if (output.includes("known GitHub host")) return { _tag: "NotOnGitHub" } as const
  return yield* unreadable(result === "timed-out" ? "`gh` did not answer in time." : output)
})

export const preparePullRequest = Effect.fnUntraced(function* (context: StepContext, remote: string | undefined) {
  const { checkout, programs } = context
  const { branch } = yield* requireBranch(checkout)
  if (!programs.hasGh())
    return yield* refuse("A pull request needs GitHub's `gh`. Install it, run `gh auth login`, then try again.")
  const base = yield* otherBase(checkout)
  if (!base?.remote)
    return yield* refuse(
      `\`${branch}\` has no base on a remote. Push the base, or set the project's \`worktree_base\`.`,
    )
  const { push, commit, run: pushing } = yield* planPush(context, branch, remote)
  const commits = yield* commitsIn(checkout.git, [commit, `^${base.remote.commit}`])
  if (commits.count === 0) return yield* refuse(`\`${base.name}\` has all the commits of \`${branch}\` already.`)

  const run = Effect.fnUntraced(function* (
    message: string,
  ): Effect.fn.Return<GitOutcome, Effect.Effect.Error<typeof pushing>> {
    const pushed = push.exists && push.unpushed === 0 ? undefined : yield* pushing
    if (pushed && pushed.result !== "done") return pushed
    const [title, ...body] = message.split("\n")
    // Without `--head`, gh finds where the branch was pushed, which may be a fork.
    const args = ["pr", "create", `--base=${base.name}`, `--title=${title}`, "--body-file=-"]
    const ran = yield* programs.gh(checkout.top, args, { input: body.join("\n").trim() })
    const url = ran.result === "done" ? /^https?:\/\/\S+$/m.exec(ran.stdout)?.[0] : undefined
    const warning = pushed && ran.result !== "done" ? "The branch was pushed." : undefined
    return url ? { result: "done", url, output: "" } : { ...outcomeOf(ran), warning }
  })
  return { plan: { _tag: "PullRequest", base: base.name, commits, push }, restsOn: commit, run } satisfies Prepared
})
