// A commit is made from a copy of the index, so one that fails leaves what the user had staged exactly as it was.
import { randomUUID } from "node:crypto"
import { existsSync } from "node:fs"
import { rm } from "node:fs/promises"
import { type GitOutcome, namesOf, printable } from "@untether/machine"
import { Effect, Schedule } from "effect"
import { type Git, gitPath, terminated, withOptions } from "../git.ts"
import { outcomeOf } from "../programs.ts"
import { withinReach } from "../reach.ts"
import { resolveRef } from "../repository.ts"
import { copyIndex } from "../scratch.ts"
import { changedPaths, changesByPath, halvesOf, type RawChange } from "../snapshots/changes.ts"
import { diffedFile } from "../snapshots/diff.ts"
import { sortChanges, suspectsAmong } from "./changes.ts"
import { refuse, requireBranch } from "./checkout.ts"
import { type Prepared, runIsWorking, type StepContext, stampsOf, thenSettle } from "./step.ts"

const NO_IDENTITY =
  "Git does not know who you are. Set `git config --global user.name` and `user.email` on the project's machine, then try again."
const STALE_INDEX =
  "Git's index could not be brought up to date, so it shows the commit reversed. Run `git reset` there."

/** An editor that sees a new commit runs `git status`, which holds the index for a moment. */
const WHILE_LOCKED = { times: 10, schedule: Schedule.spaced("200 millis") }

/** Makes the chosen entries of the index as they are in `HEAD`. */
const unstage = Effect.fnUntraced(function* (git: Git, chosen: (path: string) => boolean) {
  const staged = yield* changesByPath(git, ["--cached"])
  const rows = staged
    .filter(({ path }) => chosen(path))
    .map(({ path, before, after }) => `${before?.mode ?? 0} ${(before ?? after)?.hash}\t${path}`)
  if (rows.length > 0) yield* git(["update-index", "-z", "--replace", "--index-info"], { input: terminated(rows) })
})

const draftIndex = Effect.fnUntraced(function* (git: Git) {
  const index = yield* gitPath(git, "index")
  const draft = `${index}-untether-${randomUUID()}`
  const remove = (path: string) => Effect.promise(() => rm(path, { force: true }))
  yield* Effect.addFinalizer(() => Effect.zipRight(remove(draft), remove(`${draft}.lock`)))
  yield* copyIndex(index, draft)
  return { GIT_INDEX_FILE: draft }
})

/** Paths are from the top of the repository, and `from` is what `HEAD` was. */
interface Selection {
  readonly from: string
  readonly written: ReadonlyArray<string>
  readonly removed: ReadonlyArray<string>
}

const commit = Effect.fnUntraced(function* (
  { checkout: { git, top, head }, programs }: StepContext,
  { from, written, removed }: Selection,
  message: string,
) {
  const chosen = new Set([...written, ...removed])
  const env = yield* draftIndex(git)
  const draft = withOptions(git, { env })
  yield* unstage(draft, (path) => !chosen.has(path))
  yield* draft(["update-index", "-z", "--force-remove", "--stdin"], { input: terminated(removed) })
  const add = ["update-index", "-z", "--add", "--replace", "--stdin"]
  const added = yield* programs.git(top, add, { env, input: terminated(written) })
  if (added.result !== "done") return outcomeOf(added)

  /** A hook may fail or hang once the commit exists, so `HEAD` says whether it does. */
  const settle = Effect.gen(function* () {
    const now = yield* resolveRef(git, "HEAD")
    if (now === (head.commit ?? "")) return undefined
    const paths = yield* changedPaths(git, [from, now])
    const taken = new Set([...chosen, ...paths])
    const updated = yield* unstage(git, (path) => taken.has(path)).pipe(Effect.retry(WHILE_LOCKED), Effect.isSuccess)
    return { commit: now, paths: paths.filter((path) => !chosen.has(path)), warning: updated ? undefined : STALE_INDEX }
  })

  const committing = programs.git(top, ["commit", "--quiet", "--file=-"], { env, input: message })
  const [ran, made] = yield* thenSettle(committing, settle)
  // Until their times are in the index, files with a filter look as if they may have changed.
  yield* programs.git(top, ["update-index", "-q", "--refresh"])
  return (made ? { ...made, result: "done", output: ran.output } : outcomeOf(ran)) satisfies GitOutcome
}, Effect.scoped)

export const prepareCommit = Effect.fnUntraced(function* (context: StepContext, withSecrets = false) {
  const { checkout, programs, privateState, busy } = context
  const { directory, head, operation, top } = checkout
  if (operation || !head.branch) yield* requireBranch(checkout)
  // The copy of the index has a lock of its own, so git would not notice this one.
  const lock = yield* gitPath(checkout.git, "index.lock")
  if (existsSync(lock))
    return yield* refuse(`Another git command is at work here. Try again, or remove \`${lock}\` if none is.`)
  const { status, changes, uncertain, leftOut } = yield* sortChanges(checkout, privateState)
  if (changes.length + uncertain.length === 0) {
    const [example] = leftOut.filter(({ reason }) => reason !== "private")
    return yield* refuse(
      example
        ? `What is uncommitted, such as \`${printable(example.path)}\`, cannot be committed from here. Ask the agent to commit it.`
        : "There is nothing to commit.",
    )
  }
  const suspects = yield* suspectsAmong(checkout, status, changes)
  const held = new Set(withSecrets ? [] : suspects.map(({ path }) => path))
  const taken = changes.filter(({ path }) => !held.has(path))
  const paths = [...changes.flatMap(namesOf), ...uncertain]
  if ((yield* withinReach({ directory, paths, others: busy })).length > 0) return yield* runIsWorking(directory)
  const identity = yield* programs.git(top, ["var", "GIT_AUTHOR_IDENT"])
  if (identity.result !== "done") return yield* refuse(NO_IDENTITY)

  const halves = taken.flatMap(halvesOf)
  const fromTop = (some: ReadonlyArray<Pick<RawChange, "path">>) => some.map(({ path }) => status.prefix + path)
  const selection = {
    from: status.from,
    written: fromTop([...halves.filter(({ after }) => after), ...uncertain.map((path) => ({ path }))]),
    removed: fromTop(halves.filter(({ after }) => !after)),
  }
  const author = identity.stdout.replace(/>.*/s, ">")
  return {
    plan: { _tag: "Commit", directory, head, author, files: taken.map(diffedFile), uncertain, suspects, leftOut },
    restsOn: [taken, stampsOf(top, selection.written)],
    run: (message) => commit(context, selection, message),
  } satisfies Prepared
}, Effect.scoped)
