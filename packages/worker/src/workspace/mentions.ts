import { lstat, readFile } from "node:fs/promises"
import { join, resolve } from "node:path"
import { isInside } from "@untether/core"
import type { Mentions } from "@untether/machine"
import { Effect } from "effect"
import { gitIn } from "./git.ts"

const REFS = /^refs\/(heads|remotes\/origin)\//

/** Local branches and those fetched from `origin`, which are the ones that a worktree can be made from. */
export const branchesOf = (path: string) =>
  Effect.map(gitIn(path)(["for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes/origin"]), (listed) => {
    const names = listed
      .toString()
      .split("\n")
      .map((ref) => ref.replace(REFS, ""))
    return [...new Set(names)].filter((name) => name !== "" && name !== "HEAD")
  })

/** `src/a.ts:12,` and `README.md#L3` name files too. */
const bare = (word: string) => word.replace(/(:\d+(-\d+)?|#\S*|'s)?[,.:;!?)]*$/, "")

const isThere = (folder: string, name: string) => {
  const path = resolve(folder, name)
  const found = () => lstat(path).then(Boolean, () => false)
  return name !== "" && isInside(folder, path) ? Effect.promise(found) : Effect.succeed(false)
}

const isPackage = (folder: string, name: string) =>
  Effect.promise(() =>
    readFile(join(folder, "package.json"), "utf8").then(
      (text) => text.includes(`"@${name}"`),
      () => false,
    ),
  )

/** Which of these `@words` name a file, a folder or a package of the project, and no branch. */
export const mentionsAmong = Effect.fnUntraced(function* ({ path, worktreesDir, branch, words }: Mentions) {
  const folders = [path, ...(branch === undefined ? [] : [resolve(path, worktreesDir, branch)])]
  const found = yield* Effect.filter(words, (word) =>
    Effect.exists(folders, (folder) =>
      Effect.exists([isThere(folder, word), isThere(folder, bare(word)), isPackage(folder, bare(word))], (is) => is),
    ),
  )
  if (found.length === 0) return found
  const branches = yield* Effect.orElseSucceed(branchesOf(path), (): ReadonlyArray<string> => [])
  return found.filter((word) => !branches.includes(word))
})
