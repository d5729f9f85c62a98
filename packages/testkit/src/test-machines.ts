import { type Engine, Waitable } from "@untether/core"
import { type LinkState, Links, type MachineMethods, MachineRpcs, type RemoteMachine } from "@untether/machine"
import { everyMethod } from "@untether/machine/wire"
import { Clock, Duration, Effect, Option, Stream } from "effect"
import { lastingMachine } from "./test-bridge.ts"

export interface TestMachineOptions {
  readonly home: string
  readonly engines: ReadonlyArray<Engine>
  readonly env?: Readonly<Record<string, string | undefined>>
  readonly roundTripMs?: number
  /** Wraps its worker, as to make it lie. */
  readonly worker?: (worker: MachineMethods) => MachineMethods
}

const LOST = Symbol()

/** Another machine: a worker in this process, behind a link that can be cut. It lasts for the scope. */
export const makeTestMachine = Effect.fnUntraced(function* (options: TestMachineOptions) {
  const { home, engines, env = process.env, roundTripMs = 0 } = options
  const own = yield* lastingMachine({ engines, env })
  const worker = (options.worker?.(own) ?? own) as unknown as Record<string, (payload: unknown) => never>
  const up = (): LinkState => ({ _tag: "Up", home, hostname: "test-host", roundTripMs })
  const state = new Waitable(up())
  /** Every call that has reached it, with the time at which it did. */
  const calls: Array<{ readonly name: string; readonly payload: unknown; readonly at: number }> = []
  const silent = new Waitable(false)

  const travel = Effect.suspend(() =>
    Effect.zipRight(
      roundTripMs > 0 ? Effect.sleep(Duration.millis(roundTripMs / 2)) : Effect.void,
      silent.value ? silent.until((is) => !is) : Effect.void,
    ),
  )
  const arrive = (name: string, payload: unknown) =>
    Effect.zipRight(
      travel,
      Effect.map(Clock.currentTimeMillis, (at) => calls.push({ name, payload, at })),
    )
  const connected = state.until((now) => now._tag === "Up" && now)
  const lost = (link: LinkState) =>
    Effect.zipRight(
      state.until((now) => now !== link),
      Effect.fail(LOST),
    )
  const method = (name: string, payload: unknown) => worker[name]?.(payload) as never

  const follow = (name: string, payload: unknown): Stream.Stream<unknown, unknown> =>
    Stream.unwrap(
      Effect.map(connected, (link) => {
        let next = payload
        return Stream.unwrap(
          Effect.andThen(arrive(name, payload), (): Stream.Stream<unknown> => method(name, payload)),
        ).pipe(
          Stream.mapChunksEffect((items) => Effect.as(travel, items)),
          Stream.interruptWhen(lost(link)),
          Stream.map((item) => {
            if (name === "Events") next = { ...(payload as object), after: (item as { seq: number }).seq }
            return item
          }),
          Stream.catchSome((error) => (error === LOST ? Option.some(follow(name, next)) : Option.none())),
        )
      }),
    )

  const methods: MachineMethods = everyMethod(
    MachineRpcs,
    ({ name }, payload) => {
      const answered = arrive(name, payload).pipe(
        Effect.zipRight(Effect.exit(Effect.suspend((): Effect.Effect<unknown, unknown> => method(name, payload)))),
        Effect.zipLeft(travel),
        Effect.flatten,
      )
      return Effect.flatMap(connected, (link) => Effect.raceFirst(answered, lost(link))).pipe(
        Effect.retry({ while: (error) => error === LOST }),
        Effect.interruptible,
      )
    },
    ({ name }, payload) => follow(name, payload),
  )

  const changes = Stream.unfoldEffect<LinkState | undefined, LinkState, never, never>(undefined, (seen) =>
    Effect.map(
      state.until((now) => now !== seen && now),
      (now) => Option.some([now, now]),
    ),
  )
  const remote: RemoteMachine = { ...methods, outlivesBridge: true, state: { get: state.get, changes } }
  return {
    remote,
    calls,
    cut: Effect.map(Clock.currentTimeMillis, (since) => state.set({ _tag: "Away", since, why: "The link was cut." })),
    /** Its first connection is not made until `mend`. */
    dial: Effect.sync(() => state.set({ _tag: "Connecting" })),
    /** Nothing gets through, though the link still seems to be up. */
    freeze: Effect.sync(() => silent.set(true)),
    mend: Effect.sync(() => {
      if (state.value._tag !== "Up") state.set(up())
      silent.set(false)
    }),
  }
})
export type TestMachine = Effect.Effect.Success<ReturnType<typeof makeTestMachine>>

/** Links to these machines, by their names in the config. */
export const linksTo = (machines: Readonly<Record<string, RemoteMachine>>): Links["Type"] =>
  Links.of({ open: (name) => Effect.orDie(Effect.fromNullable(machines[name])) })
