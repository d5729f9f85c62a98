import { FileSystem } from "@effect/platform/FileSystem"
import { problem, tryStart } from "@untether/bridge"
import { describeCause } from "@untether/core"
import { PROTOCOL } from "@untether/machine/wire"
import { Context, Effect, Layer } from "effect"
import type { Installation } from "../installation.ts"
import { print, Shell } from "../shell.ts"
import { assemble, type BridgeFlags } from "./assemble.ts"

const PASSED = "would start"
const SPEAKS = `Its worker speaks protocol ${PROTOCOL}.`
const TRIAL_WITHIN = "45 seconds"

/** `untether --check`: all of a start that can be done beside a running bridge. */
export const checkStart = Effect.fnUntraced(
  function* (found: Installation, flags: BridgeFlags) {
    const { config, transport, services } = yield* assemble(found, flags)
    // Any other transport may hold a port or a connection that there is only one of.
    const connected = config.transport === "telegram" ? yield* Layer.build(transport.layer) : Context.empty()
    yield* Effect.provide(tryStart, Context.merge(services, connected))
    yield* print(`untether ${(yield* Shell).version} ${PASSED} on ${config.transport}, with ${config.default_engine}.`)
    yield* print(SPEAKS)
  },
  // A plugin that did not load is often why an engine or a transport is unknown.
  (checked, { plugins }) =>
    Effect.catchAllCause(checked, (cause) =>
      problem([describeCause(cause), ...plugins.flatMap(({ problems }) => problems)].join(" ")),
    ),
)

/** The line in which a failed process said why: our own `error:` line, or that of Node's report. */
const reasonIn = (stderr: string) =>
  [...stderr.matchAll(/^(?:error: (.*)|(\w*Error\b.*))$/gm)].at(-1)?.slice(1).join("")

/** Runs `--check` in a new process, so that the code, the plugins and the config are those that a restart would get. */
export const tryRestart = Effect.fnUntraced(function* (found: Installation, args: ReadonlyArray<string>) {
  const { cwd, runSelf, masked } = yield* Shell
  const fs = yield* FileSystem
  const hasGone = (path: string) => Effect.orElseSucceed(Effect.negate(fs.exists(path)), () => true)
  if (yield* hasGone(cwd))
    return yield* problem(`The folder that it was started in, \`${cwd}\`, has gone. Make it again.`)
  // With no config it would start well enough, but as the local chat.
  if (found.exists && (yield* hasGone(found.path))) return yield* problem(`\`${found.path}\` has gone. Put it back.`)

  const { stdout, stderr, failure } = yield* Effect.timeoutFail(
    Effect.promise((signal) => runSelf(["--check", ...args], signal)),
    {
      duration: TRIAL_WITHIN,
      onTimeout: () => problem(`A trial start did not end in ${TRIAL_WITHIN}. Check the plugins.`),
    },
  )
  if (failure === undefined && stdout.includes(PASSED)) return { sameProtocol: stdout.includes(SPEAKS) }
  return yield* problem(masked(reasonIn(stderr) ?? `A trial start ended early (${failure ?? "exit code 0"}).`))
})
