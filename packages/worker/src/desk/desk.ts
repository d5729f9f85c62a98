import { type DeskHost, makeFork, type Pool, type Prompt, type Runner, realLocation, Waitable } from "@untether/core"
import type { DESK_CALLS, DeskSettings, MachineConfig, Methods, TurnRequest } from "@untether/machine"
import { Effect, Schedule, Stream } from "effect"
import { drive, inTerminal, promptTerminal, untilIdle, WATCHED_ONLY } from "./drive.ts"
import { describeSeat, spellingOf } from "./listing.ts"
import { changePlugins, type DeskSetup, placeOf } from "./plugins.ts"
import { makeReporters } from "./reporter.ts"
import { Seat, type SeatHost } from "./seat.ts"
import { serveDesk } from "./serve.ts"
import { makeSplitGuard } from "./split-guard.ts"
import type { View } from "./view.ts"

const NOT_TYPED = inTerminal(
  "is open in a terminal, whose own permissions would apply. Only a prompt that a person sends goes there.",
)

export interface DeskOptions extends DeskSetup {
  readonly config: Effect.Effect<MachineConfig>
  readonly pool: Pool
}

/** A turn that began in a terminal, from when the phone is to see it. */
export interface Announced {
  readonly seat: Seat
  readonly view: View
  readonly cwd: string
  readonly prompt: string
  readonly workingMillis: number
}

export interface DeskListener {
  readonly onTurn: (turn: Announced) => void
  /** A terminal that no run follows has used a tool in this folder. */
  readonly onWork: (cwd: string) => void
}

/** The sessions that are open in this machine's terminals. */
export const makeDesk = Effect.fnUntraced(function* ({ engines, env, folder, config, pool }: DeskOptions) {
  const clock = yield* Effect.clock
  const fork = yield* makeFork()
  const place = placeOf(env)
  const now = () => clock.unsafeCurrentTimeMillis()
  /** Each with its real folder. */
  const seats = new Waitable(new Map<Seat, string>())
  let settings: DeskSettings | undefined
  let spell = (path: string) => path
  let listener: DeskListener | undefined

  const all = () => [...seats.value.keys()]
  const cwdOf = (seat: Seat) => spell(seats.value.get(seat) ?? seat.terminal.cwd)
  /** Two terminals with one session do not see each other's turns, so the one that last began a turn has it. */
  const find = (engine: string, sessionId: string | undefined): Seat | undefined =>
    all()
      .filter((seat) => seat.engine === engine && seat.terminal.sessionId === sessionId && !seat.closed)
      .sort((a, b) => b.lastBegunAt - a.lastBegunAt)[0]

  const host: SeatHost = {
    now,
    isAway: () => settings?.away === true,
    announce: (seat, view, { prompt = "", startedAt }) =>
      listener?.onTurn({ seat, view, prompt, cwd: cwdOf(seat), workingMillis: now() - startedAt }),
    changed: () => seats.touch(),
  }

  const reporterFor = yield* makeReporters({
    changes: seats,
    afterSeconds: () => settings?.afterSeconds,
    boundsAt: (cwd) =>
      Effect.map(config, ({ privatePaths }) => ({ level: "ask", cwd, guarded: privatePaths, home: place.home })),
    onWork: (cwd) => listener?.onWork(cwd),
  })
  const { untilFound, checkUnshared, onServing } = makeSplitGuard({ engines, env, folder }, seats, find, now)

  const attach = (engine: string): DeskHost["attach"] =>
    Effect.fnUntraced(function* (terminal) {
      const seat = new Seat(engine, terminal, host)
      const real = yield* realLocation(terminal.cwd)
      yield* Effect.acquireRelease(
        Effect.sync(() => seats.set(seats.value.set(seat, real))),
        () =>
          Effect.sync(() => {
            seat.close()
            seats.value.delete(seat)
            seats.touch()
          }),
      )
      // A process of ours that still has the session could start turns of its own in it.
      fork(pool.closeIdle((_, id) => id === terminal.sessionId, { reason: "relaunch" }))
      return reporterFor(seat)
    })

  /** Holds a request's session for the scope, once its terminal is idle. Nothing, if no terminal has it by then. */
  const lease = Effect.fnUntraced(function* (request: TurnRequest, runner: Runner) {
    const { engine, resume, fork: copy, mayJoinDesk } = request
    yield* untilFound(request, runner)
    for (let seat = copy ? undefined : find(engine, resume); seat; seat = find(engine, resume)) {
      const wanted = seat
      if (!mayJoinDesk) return yield* Effect.fail(NOT_TYPED)
      // The plugin of a terminal that has only just been found may be about to call.
      yield* Effect.timeoutOption(untilControlled(wanted), "4 seconds")
      if (!wanted.closed && !wanted.terminal.controls()) return yield* Effect.fail(WATCHED_ONLY)
      yield* untilIdle(wanted, seats)
      if (wanted.claimed) yield* seats.until(() => !wanted.claimed)
      else if (!wanted.closed) return yield* claim(wanted)
    }
  })

  const untilControlled = (seat: Seat) =>
    Effect.repeat(
      Effect.sync(() => seat.closed || seat.terminal.controls() !== undefined),
      { until: Boolean, schedule: Schedule.spaced(100) },
    )

  const claim = (seat: Seat) =>
    Effect.acquireRelease(
      Effect.sync(() => Object.assign(seat, { claimed: true }).newView()),
      (view) => Effect.sync(() => Object.assign(seat, { claimed: false }).drop(view, seat.events.cancelled(), true)),
    ).pipe(
      Effect.map((view) => ({
        ...drive(seat, view),
        run: (prompt: Prompt) => promptTerminal(seat, view, prompt, seats),
      })),
    )

  const methods: Methods<(typeof DESK_CALLS)[number]> = {
    WatchDesk: (given) =>
      Effect.gen(function* () {
        spell = yield* spellingOf(given.folders)
        settings = given
        for (const seat of all()) seat.review()
        seats.touch()
        let told: string | undefined
        // The time that a turn has taken is no change.
        const state = () => JSON.stringify(all().map((seat) => describeSeat(seat, "", 0)))
        return Stream.repeatEffect(
          Effect.map(
            seats.until(() => state() !== told),
            () => {
              told = state()
              return all().map((seat) => describeSeat(seat, cwdOf(seat), now()))
            },
          ),
        )
      }).pipe(Stream.unwrap),
    FollowDesk: Effect.fnUntraced(function* ({ engine, sessionId, stop }) {
      const seat = find(engine, sessionId)
      const view = seat?.bringToPhone()
      if (seat && view && stop) yield* drive(seat, view).interrupt
      return view !== undefined
    }),
    DeskPlugins: ({ action }) => changePlugins({ engines, env, folder }, action),
  }

  return {
    methods,
    lease,
    checkUnshared,
    listen: (given: DeskListener) => {
      listener = given
    },
    has: (engine: string, sessionId: string) => find(engine, sessionId) !== undefined,
    /** Waits until no run follows a terminal, so that another worker could take them over. */
    untilUnfollowed: Effect.asVoid(seats.until(() => all().every(({ turn, claimed }) => !turn?.view && !claimed))),
    /** Follows the terminals until it is interrupted. */
    serve: serveDesk({ engines, env, folder }, attach, onServing),
  }
})
export type Desk = Effect.Effect.Success<ReturnType<typeof makeDesk>>
