import { randomUUID } from "node:crypto"
import { homedir } from "node:os"
import { Effect, Stream } from "effect"
import which from "which"
import { type Launch, type Supervisor, spawnChild } from "./child.ts"
import type { Engine, Host } from "./engine.ts"
import {
  type Allowances,
  engineEnvironment,
  type Variables,
  variablesWhere,
  withheldCredentials,
} from "./environment.ts"
import { EngineError, engineError } from "./failure.ts"

export interface HostOptions {
  /** The variables to choose from. By default, this process's. */
  readonly env?: Variables
  readonly allow?: Allowances
  readonly guarded?: ReadonlyArray<string>
  /** What the `sandbox` level hides besides the usual credentials. `~` is expanded, and a relative path is in the project. */
  readonly hidden?: ReadonlyArray<string> | undefined
  /** You snapshot each turn for undo, so the engine need not. */
  readonly snapshotsTurns?: boolean
  /** Marks the processes, so that `reap(owner)` finds them after a crash. */
  readonly owner?: string
  /** End what an engine leaves behind when it exits. On by default. */
  readonly reapOrphans?: boolean
  readonly supervisor?: Supervisor
}

export const isInstalled = ({ binary }: Pick<Engine, "binary">, path = process.env.PATH): boolean =>
  binary === undefined || which.sync(binary, { nothrow: true, path }) !== null

export const notInstalled = ({ title, binary, install }: Engine): EngineError =>
  new EngineError({
    kind: "missing",
    message: `${title} is not installed: ${binary} is not on PATH. Install it${install ? ` with \`${install}\`` : ""}, then try again.`,
  })

/** All that an engine's process inherits: the allow-list, and what the engine's own config names as it now stands. */
export const inheritedBy = (engine: Engine, { env: all = process.env, allow }: HostOptions) => {
  const env = engineEnvironment(all, engine.environment, allow)
  const home = env.HOME ?? homedir()
  const configured = engine.environment?.configured?.({ env, home }) ?? Effect.succeed(() => false)
  return { env, home, passed: Effect.map(configured, (isNamed) => ({ ...variablesWhere(all, isNamed), ...env })) }
}

export const makeHost = (engine: Engine, options: HostOptions = {}): Host => {
  const { guarded = [], owner = randomUUID(), reapOrphans = true, supervisor } = options
  const all = options.env ?? process.env
  const { env, home, passed } = inheritedBy(engine, options)
  return {
    env,
    home,
    withheld: Effect.map(passed, (given) => withheldCredentials(all, given)),
    guarded,
    hidden: options.hidden,
    snapshotsTurns: options.snapshotsTurns,
    spawn: (launch) =>
      passed.pipe(
        Effect.flatMap((given) =>
          spawnChild(
            { ...launch, env: { ...given, PWD: launch.cwd, ...launch.env } },
            { owner, reapOrphans, supervisor },
          ),
        ),
        Effect.mapError((error) => (isInstalled(engine, env.PATH) ? error : notInstalled(engine))),
      ),
  }
}

/** Runs a short command, such as `--version`, to its end. */
export const capture = (host: Host, launch: Launch) =>
  Effect.gen(function* () {
    const child = yield* host.spawn(launch)
    yield* child.closeInput
    const stdout = yield* Stream.mkString(Stream.intersperse(child.lines, "\n"))
    return { ...(yield* child.exit), stdout }
  }).pipe(
    Effect.scoped,
    Effect.timeoutFail({
      duration: "20 seconds",
      onTimeout: () =>
        engineError(`\`${[launch.command, ...launch.args].join(" ")}\` did not finish. Try it in a terminal.`),
    }),
  )
