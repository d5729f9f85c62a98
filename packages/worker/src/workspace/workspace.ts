import { makeLocks, type Variables } from "@untether/core"
import type { MachineConfig, WorkspaceMethods } from "@untether/machine"
import { Effect } from "effect"
import { makeBranches } from "./branches/methods.ts"
import { fileMethods } from "./files/methods.ts"
import { branchesOf, mentionsAmong } from "./mentions.ts"
import { closedToTransfers, privateStateOf } from "./private-state.ts"
import { makeProjects } from "./projects/methods.ts"
import { withinReach } from "./reach.ts"
import { makeSnapshots } from "./snapshots/snapshots.ts"
import { describeRepository, directoryFor, isDirectory } from "./worktrees.ts"

/** All that a worker does on its machine's disk, apart from running engines. */
export const makeWorkspace = Effect.fnUntraced(function* (
  config: Effect.Effect<MachineConfig>,
  env: Variables,
  closeSessionsIn: (folder: string) => Effect.Effect<unknown>,
  notes: string,
) {
  const projects = makeLocks()
  const snapshots = yield* makeSnapshots(Effect.map(config, (now) => privateStateOf(now, env)))
  const { privateState } = snapshots
  const branches = yield* makeBranches({ config, env, privateState, projects, closeSessionsIn, notes })
  const newProjects = yield* makeProjects(config, env)
  const longCalls = [branches.calls, newProjects.calls]
  const methods: WorkspaceMethods = {
    ...newProjects.methods,
    ...branches.methods,
    ...snapshots.methods,
    ...(yield* fileMethods(Effect.map(config, closedToTransfers))),
    DirectoryFor: (checkout) => directoryFor(projects, checkout),
    IsDirectory: ({ path }) => isDirectory(path),
    Mentions: mentionsAmong,
    Branches: ({ path }) => branchesOf(path),
    DescribeRepository: ({ cwd }) => describeRepository(cwd),
    WithinReach: withinReach,
    LongCalls: () => Effect.sync(() => longCalls.flatMap(({ ids }) => ids())),
  }
  return { methods, snapshots: snapshots.aroundTurns, busy: () => longCalls.some(({ busy }) => busy()) }
})
