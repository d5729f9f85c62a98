// Small questions about a repository.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect, Either } from "effect"
import { ask, type Git } from "./git.ts"
import { native } from "./names.ts"

/** Empty if `HEAD` is detached. */
export const currentBranch = (git: Git) => ask(git, "branch", "--show-current")
export const topLevel = (git: Git) => ask(git, "rev-parse", "--show-toplevel")
/** From the top level to where git runs, ending with a slash. */
export const prefixOf = (git: Git) => ask(git, "rev-parse", "--show-prefix")
/** The object that a ref or revision names. Empty if there is none. */
export const resolveRef = (git: Git, name: string) =>
  ask(git, "rev-parse", "--quiet", "--verify", "--end-of-options", name)

/** As git records them, the main checkout first. */
export const worktreesOf = (git: Git) =>
  Effect.map(ask(git, "worktree", "list", "--porcelain"), (listing) =>
    listing.split("\n\n").map((record) => {
      const facts = record.split("\n")
      const fact = (name: string) => facts.find((each) => each.startsWith(name))?.slice(name.length)
      const has = (name: string) => fact(name) !== undefined
      return {
        path: fact("worktree ") ?? "",
        head: { commit: fact("HEAD ")?.replace(/^0+$/, "") || undefined, branch: fact("branch refs/heads/") },
        bare: has("bare"),
        locked: has("locked"),
        prunable: has("prunable"),
      }
    }),
  )

/** Whether `git worktree add` made this folder. A submodule's `.git` is a file too, but points elsewhere. */
export const isLinkedWorktree = (folder: string): boolean =>
  Either.try(() => readFileSync(native(join(folder, ".git")), "utf8")).pipe(
    Either.match({ onLeft: () => false, onRight: (text) => /^gitdir: .*\/worktrees\/[^/]+$/.test(text.trim()) }),
  )
