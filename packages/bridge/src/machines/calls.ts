// The two ways to call another machine: giving up when it is away, or waiting for it.
import { type FallibleMethods, MachineError, MachineRpcs, resumingEvents } from "@untether/machine"
import { callNamed, everyMethod } from "@untether/machine/wire"
import { Effect, Stream } from "effect"
import type { Remote } from "./remote.ts"

/** A first connection usually takes a moment, which is better waited for than refused. */
const CONNECT_WAIT = "10 seconds"

/** A machine's link as the config now has it, if it still has the machine. */
export type FindRemote = Effect.Effect<Remote | undefined>

export const notInConfig = (name: string) =>
  new MachineError({ message: `The machine \`${name}\` is no longer in the config. Add it again to work there.` })

const away = (name: string) =>
  new MachineError({ message: `The machine \`${name}\` is away. Try again when it is back: /machines says why.` })

const connecting = (name: string) =>
  new MachineError({ message: `untether is still connecting to the machine \`${name}\`. Try again in a moment.` })

/** The link that a call went over was closed, because the machine's table changed or went. */
class Relinked extends MachineError {}

const isLost = ({ standing }: Remote) => standing.closed || standing.link._tag === "Away"

/** The link, once calls may go over it. It fails at once if the machine is away. */
export const reachNow = Effect.fnUntraced(function* (name: string, find: FindRemote) {
  const remote = yield* find
  if (!remote) return yield* notInConfig(name)
  const isSettled = () => remote.isReady() || isLost(remote)
  if (!isSettled()) yield* Effect.timeoutOption(Effect.interruptible(remote.until(isSettled)), CONNECT_WAIT)
  if (isLost(remote)) return yield* away(name)
  return remote.isReady() ? remote : yield* connecting(name)
})

/** The link, once calls may go over it, however long that takes. */
export const reachPatiently = Effect.fnUntraced(function* (name: string, find: FindRemote) {
  for (;;) {
    const remote = yield* find
    if (!remote) return yield* notInConfig(name)
    if (!remote.isReady()) yield* remote.until(() => remote.isReady() || remote.standing.closed)
    if (!remote.standing.closed) return remote
  }
})

/** Whichever ends first. Both can be interrupted, even for a caller that cannot. */
const first = <A, E, B, F>(call: Effect.Effect<A, E>, cutOff: Effect.Effect<B, F>) =>
  Effect.raceFirst(Effect.interruptible(call), Effect.interruptible(cutOff))

const untilLost = (name: string, remote: Remote) =>
  Effect.zipRight(
    remote.until(() => isLost(remote)),
    Effect.suspend(() => away(name)),
  )

/** Each call goes over the link that `reach` gives, until `cutOff` fails. */
const callsOver = (
  reach: Effect.Effect<Remote, MachineError>,
  cutOff: (remote: Remote) => Effect.Effect<never, MachineError>,
): FallibleMethods =>
  everyMethod(
    MachineRpcs,
    ({ name }, payload) =>
      Effect.flatMap(reach, (remote) =>
        first(callNamed<Effect.Effect<unknown, unknown>>(remote.machine, name, payload), cutOff(remote)),
      ).pipe(Effect.retry({ while: (error) => error instanceof Relinked })),
    ({ name }, payload) =>
      Stream.unwrap(
        Effect.map(reach, (remote) =>
          Stream.interruptWhen(
            callNamed<Stream.Stream<unknown, unknown>>(remote.machine, name, payload),
            cutOff(remote),
          ),
        ),
      ),
  )

/** For a person who is waiting: a call fails as soon as the machine is away. */
export const immediateCalls = (name: string, find: FindRemote): FallibleMethods =>
  callsOver(reachNow(name, find), (remote) => untilLost(name, remote))

const untilClosed = (name: string, remote: Remote) =>
  Effect.zipRight(
    remote.until(() => remote.standing.closed),
    Effect.suspend(() => new Relinked({ message: `The config of the machine \`${name}\` changed. Try again.` })),
  )

/** For work that goes on by itself: a call waits for the machine, and fails only if that leaves the config. */
export const patientCalls = (name: string, find: FindRemote): FallibleMethods => {
  const calls = callsOver(reachPatiently(name, find), (remote) => untilClosed(name, remote))
  return { ...calls, Events: resumingEvents(Relinked, calls.Events) }
}
