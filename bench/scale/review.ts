import { join } from "node:path"
import { Effect } from "effect"
import { type Benchmark, millisOf, stepsAtBothSizes } from "../report.ts"
import { fillRepository, shell, writeFiles } from "../repository.ts"
import { makeScaleStage } from "./stage.ts"

/** A repository has this many files for each that a branch changes. */
const FILES_PER_CHANGE = 10

const reviewBranch = Effect.fnUntraced(function* (count: number) {
  const { start, owner, place, project, timed, expect, tapFor } = yield* makeScaleStage()
  yield* fillRepository(place, count * FILES_PER_CHANGE)
  yield* shell("echo .worktrees >> .git/info/exclude; git worktree add -qb feat .worktrees/feat", place)
  const cwd = join(project, ".worktrees/feat")
  const change = (lines: number) =>
    Effect.forEach(["src", `new-${lines}`], (folder) => writeFiles(join(cwd, folder), count / 2, lines))
  const git = (script: string) => millisOf(shell(script, { ...place, cwd }))

  yield* change(40)
  const alone = {
    status: yield* git("git status --porcelain -uall"),
    list: yield* git("git add -N .; git diff --numstat main"),
    file: yield* git("git diff main -- src/part-0/file-0.ts"),
    commit: yield* git("git add -A; git commit -qm change"),
    merge: yield* git("cd ../..; git merge -q feat"),
  }

  yield* change(80)
  yield* start
  yield* owner.command("/ctx set app @feat")
  yield* expect("/sh true", /exit 0/)
  const list = yield* timed(expect("/diff branch", /Files 1–8 of/), alone.list)
  const page = yield* timed(tapFor(list.result, /Next/, /Files 9–16 of/))
  const file = yield* timed(tapFor(page.result, /file-/, /File 9 of/), alone.file)
  const card = yield* timed(expect("/git", /files uncommitted/), alone.status)
  const commitOffer = yield* timed(tapFor(card.result, /^Commit…/, /^Commit to/), alone.list)
  const commit = yield* timed(tapFor(commitOffer.result, /^Commit$/, /^✓ Committed/), alone.commit)
  const { result: ahead } = yield* timed(expect("/git", /1 commit ahead/))
  const mergeOffer = yield* timed(tapFor(ahead, /^Merge…/, /^Merge feat/))
  const merge = yield* timed(tapFor(mergeOffer.result, /^Merge$/, /^✓ Merged/), alone.merge)
  return {
    ...{ "`/diff branch`": list, "turn a page": page, "open a file": file, "`/git`": card },
    ...{ "`Commit…`": commitOffer, "`Commit`": commit, "`Merge…`": mergeOffer, "`Merge`": merge },
  }
}, Effect.scoped)

export const branch: Benchmark = {
  id: "branch",
  method: `A worktree with uncommitted changes, half of them edits and half new files, in a repository of ${FILES_PER_CHANGE} times as many. \`alone\` is git.`,
  rows: stepsAtBothSizes(200, "files", reviewBranch),
}

const EDIT_ALL = `for file in src/*/*; do echo "// edited" >> $file; done`

const undoTurn = Effect.fnUntraced(function* (count: number) {
  const { start, owner, place, timed, expect, tapFor } = yield* makeScaleStage()
  yield* fillRepository(place, count)
  const git = (script: string) => millisOf(shell(script, place))
  yield* shell(EDIT_ALL, place)
  const alone = { list: yield* git("git diff --numstat"), restore: yield* git("git restore .") }

  yield* start
  yield* owner.ask(`[[bash: ${EDIT_ALL}]]`)
  // It waits for the turn's last snapshot, which an answer does not.
  yield* expect("/diff", /Files 1–8 of/)
  const diff = yield* timed(expect("/diff", /Files 1–8 of/), alone.list)
  const offer = yield* timed(expect("/undo", /^Undo this turn/), alone.list)
  const undone = yield* timed(tapFor(offer.result, /^Undo$/, /^Undone/), alone.restore)
  yield* shell("git diff --quiet", place)
  return { "`/diff`": diff, "`/undo`": offer, "`Undo`": undone }
}, Effect.scoped)

export const undo: Benchmark = {
  id: "undo",
  method: "A turn that edited every file. `alone` is `git diff --numstat`, or `git restore`.",
  rows: stepsAtBothSizes(1000, "files", undoTurn),
}
