// Keeps a connection to one machine, and makes it again whenever it is lost.
import { describeCause, Waitable } from "@untether/core"
import { Cause, Clock, Effect, FiberHandle, Option, Random, type Scope, Stream } from "effect"
import { configuring } from "../client/link.ts"
import type { MachineConfig } from "../link.ts"
import type { LinkState, MachineAddress, RemoteMachine } from "../remote.ts"
import { callingPipe } from "../wire/pipe.ts"
import { PROTOCOL } from "../wire/protocol.ts"
import { RelayRpcs } from "../wire/relay-protocol.ts"
import { callOver } from "../wire/rpc.ts"
import type { dial } from "./dial.ts"
import { garbled, noAnswer, Outage } from "./outage.ts"
import { backOff, STEADY_MILLIS, untilSilent } from "./timing.ts"

const UPGRADED = "untether was upgraded while this bridge was running. Send /restart."
/** Another machine must not be able to interrupt the bridge's fibers, which would end them without a word. */
const CALLED_OFF = Cause.die(new Error("The other machine gave up on the call. Try again."))

type Dialled = Effect.Effect.Success<ReturnType<typeof dial>>
export type Dial = (attempt: {
  readonly build: string | undefined
  readonly ownConnection: boolean
}) => Effect.Effect<Dialled, Outage, Scope.Scope>

const connect = Effect.fnUntraced(function* (address: MachineAddress, { input, output, lost }: Dialled) {
  const pipe = yield* callingPipe(input, output)
  const { methods, closed } = yield* callOver(pipe, RelayRpcs, CALLED_OFF)
  const pinging = yield* FiberHandle.make()
  // Added last, so it runs first: calls then see a lost link, not an interruption.
  yield* Effect.addFinalizer(() => Effect.sync(pipe.close))
  let roundTripMs: number | undefined
  const ping = Effect.gen(function* () {
    const sent = performance.now()
    yield* methods.Ping()
    roundTripMs = Math.round(performance.now() - sent)
  })
  const beat = FiberHandle.run(pinging, Effect.interruptible(Effect.ignore(ping)), { onlyIfMissing: true })
  const whyClosed = Effect.suspend(() => {
    const fault = pipe.fault()
    return fault === undefined ? lost : garbled(fault)
  })
  return {
    methods,
    isOpen: pipe.isOpen,
    configure: configuring(methods.Configure),
    roundTripMs: () => roundTripMs,
    /** Runs the heartbeat, and fails when the connection is lost. */
    watch: Effect.raceFirst(
      Effect.zipRight(closed, whyClosed),
      Effect.zipRight(untilSilent(pipe.heard, beat), noAnswer(address)),
    ),
  }
})
type Connection = Effect.Effect.Success<ReturnType<typeof connect>>

const outageIn = (cause: Cause.Cause<Outage>) =>
  Option.getOrElse(Cause.failureOption(cause), () => garbled(describeCause(cause)))

export const keepLink = Effect.fnUntraced(function* (
  name: string,
  address: MachineAddress,
  dial: Dial,
  wait = backOff,
) {
  const state = new Waitable<LinkState>({ _tag: "Connecting" })
  const latestConfig = () => config
  let config: MachineConfig | undefined
  let connection: Connection | undefined
  let build: string | undefined
  let upSince: number | undefined

  const greet = Effect.fnUntraced(function* (made: Connection) {
    const [welcome] = yield* Effect.all([made.methods.Welcome(), made.configure(latestConfig)], { concurrency: 2 })
    if (welcome.protocol !== PROTOCOL) return yield* new Outage({ message: UPGRADED })
    build = welcome.build
    connection = made
    upSince = yield* Clock.currentTimeMillis
    yield* Effect.logInfo(`The machine ${name} is connected.`)
    state.set({ _tag: "Up", home: welcome.home, hostname: welcome.hostname })
    return yield* Effect.never
  })

  const attempt = Effect.fnUntraced(function* (ownConnection: boolean) {
    const made = yield* connect(address, yield* dial({ build, ownConnection }))
    // If the link is lost during the greeting, it is `watch` that knows why.
    const greeted = Effect.catchTag(greet(made), "LinkLost", () => Effect.never)
    return yield* Effect.raceFirst(made.watch, greeted)
  }, Effect.scoped)

  const keep = Effect.gen(function* () {
    for (let failures = 0, ownConnection = false; ; failures++) {
      const outage: Outage = outageIn(yield* Effect.flip(Effect.sandbox(attempt(ownConnection))))
      const now = yield* Clock.currentTimeMillis
      if (upSince !== undefined && now - upSince >= STEADY_MILLIS) failures = 0
      upSince = connection = undefined
      const before = state.value
      if (before._tag !== "Away" || before.why !== outage.message) {
        yield* Effect.logWarning(`The machine ${name} is away. ${outage.message}`)
        state.set({ _tag: "Away", since: before._tag === "Away" ? before.since : now, why: outage.message })
      }
      // A shared ssh connection that has gone silent would swallow every attempt.
      ownConnection = outage.kind === "silent" && !ownConnection
      yield* Effect.sleep(wait(failures, outage) * (yield* Random.nextRange(0.8, 1)))
    }
  })
  yield* Effect.forkScoped(Effect.interruptible(keep))

  const open = () => (connection?.isOpen() ? connection : undefined)
  const measured = (now: LinkState): LinkState => {
    const roundTripMs = connection?.roundTripMs()
    return now._tag === "Up" && roundTripMs !== undefined ? { ...now, roundTripMs } : now
  }
  const changes = Stream.unfoldEffect(undefined as LinkState | undefined, (last) =>
    Effect.map(
      state.until((now) => now !== last && now),
      (now) => Option.some([measured(now), now] as const),
    ),
  )
  return {
    state: { get: Effect.map(state.get, measured), changes } satisfies RemoteMachine["state"],
    isUp: () => open() !== undefined,
    /** Waits for a connection whose other end has the latest config. */
    methods: Effect.suspend(() => Effect.fromNullable(open())).pipe(
      Effect.orElse(() => state.until(open)),
      Effect.flatMap(({ configure, methods }) => Effect.as(configure(latestConfig), methods)),
    ),
    configure: (next: MachineConfig) => {
      config = next
    },
  }
})
export type KeptLink = Effect.Effect.Success<ReturnType<typeof keepLink>>
