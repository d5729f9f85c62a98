import { tmpdir, totalmem } from "node:os"
import { join } from "node:path"
import { availableMemory, makePool, markedProcesses, memoryIsBelow, stayAwake, Waitable } from "@untether/core"
import type { MachineConfig, MachineMethods } from "@untether/machine"
import { Duration, Effect } from "effect"
import { makeDesk } from "./desk/desk.ts"
import { engineMethods } from "./engine-methods.ts"
import { makeJobs } from "./jobs/jobs.ts"
import { type Installed, makeRunners } from "./runners.ts"
import { makeShells } from "./shell/shells.ts"
import { type Archive, NO_ARCHIVE } from "./turns/archive.ts"
import { makeTurnTable } from "./turns/turns.ts"
import { makeWorkspace } from "./workspace/workspace.ts"

export interface WorkerOptions extends Installed {
  /** What its processes are marked with, so that whoever comes after a crash can end them. */
  readonly mark: string
  readonly archive?: Archive
  readonly platform?: NodeJS.Platform
  /** A private folder for what it leaves to the next worker. */
  readonly folder?: string
}

/** All that runs on one machine. Its engines and their tools end with the scope. */
export const makeWorker = Effect.fnUntraced(function* (options: WorkerOptions) {
  const { mark, archive = NO_ARCHIVE, folder = join(tmpdir(), `untether-${mark}`), ...installed } = options
  const configured = new Waitable<MachineConfig | undefined>(undefined)
  const config = Effect.suspend(() =>
    configured.value ? Effect.succeed(configured.value) : configured.until((known) => known),
  )
  const jobs = yield* makeJobs(mark, config)
  const runners = yield* makeRunners(installed, config, mark, jobs)
  const pool = yield* makePool(
    Effect.map(config, ({ pool: { idle, backgroundHold, sessions } }) => ({
      idle: idle === undefined ? Duration.infinity : Duration.seconds(idle),
      backgroundHold: Duration.seconds(backgroundHold),
      sessions,
    })),
    jobs.guard,
  )
  const workspace = yield* makeWorkspace(config, installed.env, pool.closeIdleIn, join(folder, "git-steps"))
  const desk = yield* makeDesk({ ...installed, folder, config, pool })
  const turns = yield* makeTurnTable({
    runners,
    pool,
    config,
    mark,
    jobs,
    desk,
    archive,
    snapshots: workspace.snapshots,
    directoryFor: workspace.methods.DirectoryFor,
    stayAwake: stayAwake(options),
  })
  const shells = yield* makeShells({ folder: join(folder, "shell"), config, env: installed.env, mark, jobs })

  const forEngines = engineMethods(runners, pool, workspace.snapshots.ahead)
  const methods: MachineMethods = {
    ...shells.methods,
    ...jobs.methods,
    ...desk.methods,
    ...turns.methods,
    ...workspace.methods,
    ...forEngines,
    Warm: (request) =>
      request.resume !== undefined && desk.has(request.engine, request.resume) ? Effect.void : forEngines.Warm(request),
    Configure: (next) => Effect.sync(() => configured.set(next)),
    Turns: () => turns.ids,
    Watch: () => turns.watch,
    Health: Effect.fnUntraced(function* () {
      const memory = { available: yield* availableMemory, total: totalmem() }
      return { memory, sessions: yield* pool.size, processes: (yield* markedProcesses(mark)).length }
    }),
    ShortOfMemory: ({ megabytes }) =>
      Effect.tap(memoryIsBelow(megabytes), (short) =>
        short ? pool.closeIdle(() => true, { reason: "memory" }) : Effect.void,
      ),
  }
  return { methods, pool, workspace, turns, shells, jobs, desk }
})
export type Worker = Effect.Effect.Success<ReturnType<typeof makeWorker>>
