import { totalmem } from "node:os"
import { availableMemory, makePool, markedProcesses, memoryIsBelow, Waitable } from "@untether/core"
import type { MachineConfig, MachineMethods } from "@untether/machine"
import { Duration, Effect } from "effect"
import { engineMethods } from "./engine-methods.ts"
import { type Installed, makeRunners } from "./runners.ts"
import { type Archive, NO_ARCHIVE } from "./turns/archive.ts"
import { makeTurnTable } from "./turns/turns.ts"
import { makeWorkspace } from "./workspace/workspace.ts"

export interface WorkerOptions extends Installed {
  /** What its processes are marked with, so that whoever comes after a crash can end them. */
  readonly mark: string
  readonly archive?: Archive
}

/** All that runs on one machine. Its engines and their tools end with the scope. */
export const makeWorker = Effect.fnUntraced(function* ({ mark, archive = NO_ARCHIVE, ...installed }: WorkerOptions) {
  const configured = new Waitable<MachineConfig | undefined>(undefined)
  const config = Effect.suspend(() =>
    configured.value ? Effect.succeed(configured.value) : configured.until((known) => known),
  )
  const runners = yield* makeRunners(installed, config, mark)
  const pool = yield* makePool(
    Effect.map(config, ({ pool: { idle, backgroundHold, sessions } }) => ({
      idle: idle === undefined ? Duration.infinity : Duration.seconds(idle),
      backgroundHold: Duration.seconds(backgroundHold),
      sessions,
    })),
  )
  const workspace = yield* makeWorkspace(config, installed.env, pool.closeIdleIn)
  const turns = yield* makeTurnTable({ runners, pool, config, mark, archive, snapshotAtEnd: workspace.snapshotAtEnd })

  const methods: MachineMethods = {
    ...turns.methods,
    ...workspace.methods,
    ...engineMethods(runners, pool),
    Configure: (next) => Effect.sync(() => configured.set(next)),
    Turns: () => turns.ids,
    Watch: () => turns.watch,
    Health: Effect.fnUntraced(function* () {
      const memory = { available: yield* availableMemory, total: totalmem() }
      return { memory, sessions: yield* pool.size, processes: (yield* markedProcesses(mark)).length }
    }),
    ShortOfMemory: ({ megabytes }) =>
      Effect.tap(memoryIsBelow(megabytes), (short) => (short ? pool.closeIdle(() => true) : Effect.void)),
  }
  return { methods, pool, workspace, turns }
})
export type Worker = Effect.Effect.Success<ReturnType<typeof makeWorker>>
