import { homedir } from "node:os"
import { resolve } from "node:path"
import { LONGEST_PATH, pathFrom, type Variables } from "@untether/core"
import {
  type Cloned,
  type CloneRequest,
  type MachineConfig,
  type Methods,
  type PROJECT_CALLS,
  type WorkspaceError,
  workspaceError,
} from "@untether/machine"
import { Effect } from "effect"
import { makeLongCalls } from "../long-calls.ts"
import { closedToTransfers } from "../private-state.ts"
import { Cancelled, makePrograms } from "../programs.ts"
import { clone } from "./clone.ts"
import { checkProjectFolder, requireNotPrivate } from "./folder.ts"

export const makeProjects = Effect.fnUntraced(function* (config: Effect.Effect<MachineConfig>, env: Variables) {
  const clones = yield* makeLongCalls<Cloned, WorkspaceError>()
  const privatePaths = Effect.map(config, closedToTransfers)
  const home = env.HOME ?? homedir()
  const absolute = (path: string): Effect.Effect<string, WorkspaceError> =>
    path.length > LONGEST_PATH || /\p{Cc}/u.test(path)
      ? workspaceError("refused", "That is not a path. Give one folder, on one line.")
      : Effect.succeed(resolve(pathFrom(home, path, home)))

  const cloneOutsidePrivate = Effect.fnUntraced(function* (request: CloneRequest) {
    const isLocal = /^[/~]/.test(request.source)
    const source = isLocal ? yield* absolute(request.source) : request.source
    const destination = yield* absolute(request.destination)
    // A clone of the repository that the config is kept in would put the token where nothing guards it.
    const local = isLocal ? [source.replace(/\/\.git$/, "")] : []
    for (const path of [...local, destination]) yield* requireNotPrivate(path, yield* privatePaths)
    return yield* clone({ ...request, source, destination }, makePrograms(env, yield* config))
  })

  const methods: Methods<(typeof PROJECT_CALLS)[number]> = {
    CheckProjectFolder: ({ path }) =>
      Effect.flatMap(Effect.all([absolute(path), privatePaths]), (given) => checkProjectFolder(...given)),
    Clone: (request) =>
      clones.run(request.callId, (cancelled) =>
        Effect.provideService(cloneOutsidePrivate(request), Cancelled, cancelled),
      ),
    CancelClone: ({ callId }) => clones.cancel(callId),
  }
  return { methods, calls: clones }
})
