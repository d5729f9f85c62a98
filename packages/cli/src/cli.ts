import { isQuitException, type Terminal } from "@effect/platform/Terminal"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as NodePath from "@effect/platform-node/NodePath"
import * as NodeTerminal from "@effect/platform-node/NodeTerminal"
import { withAwakeTimers } from "@untether/core/clock"
import { describeCause } from "@untether/core/failure"
import { Cause, Effect, Layer } from "effect"
import { dispatch } from "./dispatch.ts"
import { INTERRUPTED, Quit, Restart } from "./exit.ts"
import type { Machine, Outcome } from "./machine.ts"
import { makeShell, Shell } from "./shell.ts"

const conclude = Effect.fnUntraced(function* (cause: Cause.Cause<unknown>): Effect.fn.Return<Outcome, never, Shell> {
  const error = Cause.squash(cause)
  if (error instanceof Restart) return { restartWith: error.args }
  if (isQuitException(error)) return yield* Effect.as((yield* Shell).printError(""), INTERRUPTED)
  const message = error instanceof Quit ? error.message : describeCause(cause)
  if (message) yield* (yield* Shell).printError(`error: ${message.replace(/\s*\n\s*/g, " ")}`)
  return error instanceof Quit ? error.code : 1
})

/** Runs one command line to its end. */
export const cli = (args: ReadonlyArray<string>, machine: Machine): Effect.Effect<Outcome, never, Terminal> =>
  Effect.gen(function* () {
    const { interrupted, strayError } = yield* Shell
    const cutShort = Effect.raceFirst(Effect.as(interrupted, INTERRUPTED), strayError)
    return yield* Effect.raceFirst(Effect.as(dispatch(args), 0), cutShort)
  }).pipe(
    withAwakeTimers,
    Effect.catchAllCause(conclude),
    Effect.provideServiceEffect(Shell, makeShell(machine)),
    Effect.provide(Layer.merge(NodeFileSystem.layer, NodePath.layer)),
  )

export const main = (args: ReadonlyArray<string>, machine: Machine): Promise<Outcome> =>
  Effect.runPromise(Effect.provide(cli(args, machine), NodeTerminal.layer))
