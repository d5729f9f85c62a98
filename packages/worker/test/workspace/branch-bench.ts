import { chmodSync } from "node:fs"
import type { GitFolder, GitPlan, GitStep } from "@untether/machine"
import { Effect } from "effect"
import { vi } from "vitest"
import { type Bench, type Folder, folderAt } from "./project.ts"

/** Writes an executable shell script. */
export const script = (folder: Folder, path: string, body: string) => {
  folder.write({ [path]: `#!/bin/sh\n${body}\n` })
  chmodSync(folder.at(path), 0o755)
}

/** Waits for a file in real time, whatever the test's clock says. */
export const appears = (folder: Folder, path: string) =>
  Effect.promise(() => vi.waitUntil(() => folder.has(path), { timeout: 20_000 }))

/** A repository on `main` with one commit and an identity, and ways to take steps in it. */
export const withRepository = (bench: Bench, { base, subfolder = "" }: { base?: string; subfolder?: string } = {}) => {
  const { workspace, project, outside, env } = bench
  Object.assign(env, { PATH: `${outside.at("bin")}:${process.env.PATH}`, GIT_CONFIG_NOSYSTEM: "1" })
  project.init()
  project.git("config", "user.name", "Someone")
  project.git("config", "user.email", "someone@example.com")
  project.commit({ [`${subfolder || "."}/README.md`]: "# A project\n" })
  const settings = { path: project.at(subfolder), worktreesDir: ".worktrees", base }

  const folderOf = ({ root }: Folder): GitFolder => ({
    directory: root,
    project: settings,
    denyGlobs: [],
    outbox: ".outbox",
  })
  /** Plans a step, and gives a way to take it later. */
  const plan = <Step extends GitStep>(where: Folder, step: Step, busy: Array<string> = []) => {
    const request = { folder: folderOf(where), step, busy }
    return Effect.map(workspace.planGit(request), ({ plan: made, state }) => ({
      ...(made as Extract<GitPlan, Pick<Step, "_tag">>),
      run: (message = "A message", callId: string = crypto.randomUUID()) =>
        workspace.runGit({ ...request, state, message, callId }),
    }))
  }
  return {
    folderOf,
    plan,
    take: (where: Folder, step: GitStep, message?: string) =>
      Effect.flatMap(plan(where, step), ({ run }) => run(message)),
    refusal: (where: Folder, step: GitStep, busy?: Array<string>) =>
      Effect.map(Effect.flip(plan(where, step, busy)), ({ message }) => message),
    status: (where: Folder) => workspace.readBranch(folderOf(where)),
    branch: (branch: string) => Effect.map(workspace.directoryFor({ ...settings, branch }), folderAt),
    hook: (name: string, body: string) => script(project, `.git/hooks/${name}`, body),
    addRemote: (name = "origin") => {
      const remote = folderAt(outside.at(name))
      remote.git("init", "-qb", "main", "--bare")
      project.git("remote", "add", name, remote.root)
      project.git("push", "-q", name, "main")
      return remote
    },
  }
}

export const COMMIT = { _tag: "Commit" } as const
export const PUSH = { _tag: "Push" } as const
export const MERGE = { _tag: "Merge" } as const
export const REMOVE = { _tag: "Remove" } as const
