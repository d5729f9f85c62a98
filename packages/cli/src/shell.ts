import { mask } from "@untether/config"
import { describeCause } from "@untether/core/failure"
import { Cause, Clock, Context, Deferred, Effect, Exit, Queue, Ref, Runtime } from "effect"
import type { Machine } from "./machine.ts"

/** One Ctrl-C comes twice when a parent, such as npm, passes on what the terminal sent to both of us. */
const ECHO_MS = 250
const STRAY_ERRORS_REMEMBERED = 100

export const makeShell = Effect.fnUntraced(function* (machine: Machine) {
  const secrets = new Set<string>()
  const masked = (text: string) => mask(text, [...secrets])
  const lineTo = (output: Machine["stdout"]) => (text: string) =>
    Effect.sync(() => void output.write(`${masked(text)}\n`))

  const signals = yield* Queue.unbounded<void>()
  const gently = yield* Ref.make<Effect.Effect<void> | undefined>(undefined)
  machine.onSignal(() => signals.unsafeOffer())

  const fatal = yield* Deferred.make<never>()
  let onStrayError = (error: unknown) => Deferred.unsafeDone(fatal, Exit.die(error))
  machine.onStrayError((error) => onStrayError(error))

  const outliveStrayErrors = Effect.map(Effect.runtime(), (runtime) => {
    // An interval that throws does so for ever, and must not fill the log.
    const told = new Set<string>()
    onStrayError = (error) => {
      const what = describeCause(Cause.die(error))
      if (told.has(what)) return
      if (told.size >= STRAY_ERRORS_REMEMBERED) told.clear()
      told.add(what)
      const where = error instanceof Error ? (/^\s+(at .*)/m.exec(error.stack ?? "")?.[1] ?? "") : ""
      Runtime.runFork(runtime)(
        Effect.logError(masked(`An error that nothing caught was passed over: ${what} ${where}`)),
      )
    }
  })

  const interrupted = Effect.gen(function* () {
    yield* signals.take
    const stop = yield* gently
    if (!stop) return
    const first = yield* Clock.currentTimeMillis
    yield* stop
    const at = Effect.zipRight(signals.take, Clock.currentTimeMillis)
    yield* Effect.repeat(at, { until: (now) => now - first >= ECHO_MS })
  })

  return {
    ...machine,
    /** A person is here, and may be asked. */
    interactive:
      machine.terminal &&
      machine.env.UNTETHER_NO_INTERACTIVE === undefined &&
      machine.env.TAKOPI_NO_INTERACTIVE === undefined,
    print: lineTo(machine.stdout),
    printError: lineTo(machine.stderr),
    masked,
    /** Keeps these out of all that is printed or logged from now on. */
    conceal: (more: ReadonlyArray<string>) =>
      Effect.sync(() => {
        for (const secret of more) secrets.add(secret)
      }),
    /** The first signal runs this, and it takes a second to interrupt the command. */
    onFirstSignal: (stop: Effect.Effect<void>) =>
      // With the caller's runtime, and so its logger.
      Effect.flatMap(Effect.runtime(), (runtime) => Ref.set(gently, Effect.provide(stop, runtime))),
    /** Waits for the signal that interrupts the command. */
    interrupted,
    /** Waits for an exception or a rejection that nothing caught, and dies of it. */
    strayError: Deferred.await(fatal),
    /** From now on those are logged instead, with the caller's logger. A plugin's timer can raise one at any time. */
    outliveStrayErrors,
  }
})

/** The process that a command runs in. */
export class Shell extends Context.Tag("untether/Shell")<
  Shell,
  Effect.Effect.Success<ReturnType<typeof makeShell>>
>() {}

export const print = (text: string) => Effect.flatMap(Shell, (shell) => shell.print(text))

export const warn = (text: string) => Effect.flatMap(Shell, (shell) => shell.printError(`warning: ${text}`))
