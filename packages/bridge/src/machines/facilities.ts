import { engineError, type Runner, withoutBackground } from "@untether/core"
import type { FallibleMethods, MachineError } from "@untether/machine"
import { Chunk, Effect, Option, Stream } from "effect"
import { newId } from "../ids.ts"

const asEngineError = ({ message }: MachineError) => engineError(message)

/** The runner, with all that it can tell or do outside a turn asked of the worker, which has the engine's processes. */
export const askingMachine = (runner: Runner, machine: FallibleMethods): Runner => {
  const engine = runner.id
  const ask = Effect.mapError(asEngineError)
  const login = Effect.gen(function* () {
    const pull = yield* Stream.toPull(Stream.mapError(machine.Login({ engine }), asEngineError))
    const ended = engineError(`${engine} gave no code to log in with. Try again.`)
    const code = yield* Effect.mapError(
      pull,
      Option.getOrElse(() => ended),
    )
    const finished = Effect.catchAll(
      Effect.forever(pull),
      Option.match({ onNone: () => Effect.void, onSome: Effect.fail }),
    )
    return { ...Chunk.unsafeHead(code), finished }
  })
  const sessions = (cwd: string, limit: number) =>
    Effect.map(ask(machine.Sessions({ engine, cwd, limit })), (found) =>
      found.map((session) => ({ ...session, title: withoutBackground(session.title) })),
    )
  return {
    ...runner,
    sessions: runner.sessions && sessions,
    copySession:
      runner.copySession && ((cwd, before) => ask(machine.CopySession({ callId: newId(), engine, cwd, before }))),
    models: runner.models && ((cwd) => ask(machine.Models({ engine, cwd }))),
    quota: runner.quota && ask(Effect.suspend(() => machine.Quota({ engine }))),
    inspect: runner.inspect && ask(Effect.suspend(() => machine.Inspect({ engine }))),
    checkSandbox: runner.checkSandbox && ask(Effect.suspend(() => machine.CheckSandbox({ engine }))),
    login: runner.login && login,
  }
}
