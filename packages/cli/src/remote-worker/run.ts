// On another machine, the same file runs twice: as the relay, which lasts as long as a link, and as the worker.
import { createHash } from "node:crypto"
import { rm } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { runMain } from "@effect/platform-node/NodeRuntime"
import { locateConfig, privatePaths } from "@untether/config"
import { withAwakeTimers } from "@untether/core/clock"
import { describeCause } from "@untether/core/failure"
import { MachineError } from "@untether/machine"
import { RelayOptions, serveRelay } from "@untether/machine/relay"
import { workerFolder } from "@untether/machine/wire"
import { type DaemonOptions, serveWorker } from "@untether/worker/daemon"
import { Cause, Effect, Exit, Logger, Schema } from "effect"
import { startSelf } from "../start-self.ts"
import { steadyAgentSocket, workerEnvironmentHere } from "./environment.ts"
import { keepBundle } from "./prune.ts"

type Installed = Pick<DaemonOptions, "engines" | "acp">

/** A link that is down for less than this costs no live session, and no upload. */
const LINGER = "10 minutes"

const WorkerArgs = Schema.parseJson(
  Schema.Struct({ folder: Schema.String, instance: Schema.String, build: Schema.String, temporary: Schema.Boolean }),
)

const relay = Effect.fnUntraced(function* (script: string, args: string | undefined) {
  // Its command line would otherwise show the whole script that loaded it.
  process.title = "untether relay"
  const options = yield* Schema.decodeUnknown(Schema.parseJson(RelayOptions))(args)
  const { temporary } = options
  const folder = workerFolder(join(dirname(script), options.id))
  yield* folder.secret
  if (temporary) yield* Effect.addFinalizer(() => Effect.promise(() => rm(folder.path, { recursive: true })))
  yield* Effect.forkScoped(keepBundle(script))

  const node = process.execPath
  const env = yield* workerEnvironmentHere({ ...process.env, ...(yield* steadyAgentSocket(process.env, folder)) }, node)
  const makings = JSON.stringify([basename(script), node, env])
  const build = options.build ?? createHash("sha256").update(makings).digest("hex").slice(0, 16)
  const start = Effect.fnUntraced(function* (instance: string) {
    const args = ["worker", Schema.encodeSync(WorkerArgs)({ folder: folder.path, instance, build, temporary })]
    const how = yield* Effect.promise(() =>
      startSelf({ node, script })(args, { env, cwd: dirname(script), log: folder.log, through: [] }).catch(String),
    )
    return yield* new MachineError({ message: `The worker could not be started (${how}). See ${folder.log} there.` })
  })
  yield* serveRelay({
    ...{ ...options, folder, build, start, input: process.stdin, output: process.stdout },
    privatePaths: [...privatePaths(locateConfig(env).path, env), dirname(script)],
  })
}, Effect.scoped)

const worker = Effect.fnUntraced(function* (installed: Installed, args: string | undefined) {
  const { folder, temporary, ...named } = yield* Schema.decodeUnknown(WorkerArgs)(args)
  // An error that nothing caught must not end the turns.
  process.on("uncaughtException", (error) => console.error(describeCause(Cause.die(error))))
  const { env, platform } = process
  const options = { ...installed, ...named, env, platform, folder: workerFolder(folder) }
  yield* serveWorker(temporary ? options : { ...options, linger: LINGER })
})

export const runRemoteWorker = (installed: Installed): void => {
  const [, script = "", role, args] = process.argv
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {})
  // The relay's output is the link, so logs go to stderr.
  const logging = Logger.replace(Logger.defaultLogger, Logger.withConsoleError(Logger.logfmtLogger))
  const program = role === "relay" ? relay(script, args) : worker(installed, args)
  runMain(Effect.provide(withAwakeTimers(program), logging), {
    disablePrettyLogger: true,
    disableErrorReporting: true,
    teardown: (exit) => {
      const failed = Exit.isFailure(exit) && !Cause.isInterruptedOnly(exit.cause)
      process.stderr.write(failed ? `${describeCause(exit.cause)}\n` : "", () => process.exit(failed ? 1 : 0))
    },
  })
}
