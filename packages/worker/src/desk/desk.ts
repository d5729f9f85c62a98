import {
  type DeskHost,
  explained,
  type Failure,
  isWork,
  type Pool,
  type Prompt,
  type Reporter,
  type Runner,
  realLocation,
  Waitable,
} from "@untether/core"
import type { DESK_CALLS, DeskSettings, MachineConfig, Methods, TurnRequest } from "@untether/machine"
import { Duration, Effect, FiberSet, Schedule, Stream } from "effect"
import { drive, inTerminal, promptTerminal, untilIdle, WATCHED_ONLY } from "./drive.ts"
import { describeSeat, spellingOf } from "./listing.ts"
import { changePlugins, type DeskSetup, placeOf } from "./plugins.ts"
import { Seat, type Surroundings } from "./seat.ts"
import { serveDesk } from "./serve.ts"
import { judgeByProcesses } from "./unshared.ts"
import type { View } from "./view.ts"

const NOT_TYPED = inTerminal(
  "is open in a terminal, whose own permissions would apply. Only a prompt that a person sends goes there.",
)
const unshared = (certain: boolean) =>
  inTerminal(
    `${certain ? "is" : "seems to be"} open in a terminal, and going on here would split it. To share terminals with the phone, run \`untether desk install\` and restart the agent there.`,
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
  const fork = yield* FiberSet.makeRuntime()
  const place = placeOf(env)
  const now = () => clock.unsafeCurrentTimeMillis()
  /** Each with its real folder. */
  const seats = new Waitable(new Map<Seat, string>())
  let settings: DeskSettings | undefined
  let spell = (path: string) => path
  let listener: DeskListener | undefined

  const all = () => [...seats.value.keys()]
  const cwdOf = (seat: Seat) => spell(seats.value.get(seat) ?? seat.terminal.cwd)
  /** Where two terminals have one session, the first keeps it. */
  const find = (engine: string, sessionId: string | undefined) =>
    all().find((seat) => seat.engine === engine && seat.terminal.sessionId === sessionId && !seat.closed)

  const around: Surroundings = {
    now,
    isAway: () => settings?.away === true,
    announce: (seat, view, { prompt = "", startedAt }) =>
      listener?.onTurn({ seat, view, prompt, cwd: cwdOf(seat), workingMillis: now() - startedAt }),
    changed: () => seats.touch(),
  }

  const ripen = Effect.fnUntraced(function* (seat: Seat, id: string) {
    const since = now()
    const { afterSeconds } = yield* seats.until(() => settings)
    const wait = Effect.sleep(Duration.millis(since + afterSeconds * 1000 - now()))
    yield* Effect.raceFirst(
      wait,
      seats.until(() => !seat.turn?.requests.has(id)),
    )
    seat.ripen(id)
  })

  const reporterFor = (seat: Seat): Reporter => ({
    prompted: (text) => seat.prompted(text),
    emit: (events) => {
      for (const event of events) {
        if (event._tag === "Action" && isWork(event.detail) && !seat.turn?.sent) listener?.onWork(seat.terminal.cwd)
        seat.emit(event)
      }
    },
    ask: Effect.fnUntraced(function* (id, request, send) {
      const bounds = {
        level: "ask",
        cwd: seat.terminal.cwd,
        guarded: (yield* config).privatePaths,
        home: place.home,
      } as const
      seat.ask(id, request.kind === "approval" ? yield* explained(request, bounds) : request, send)
      fork(Effect.interruptible(ripen(seat, id)))
    }),
    settled: (id) => seat.settled(id),
    blocked: (what) => seat.block(what),
  })

  const attach = (engine: string): DeskHost["attach"] =>
    Effect.fnUntraced(function* (terminal) {
      const seat = new Seat(engine, terminal, around)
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
      fork(Effect.interruptible(pool.closeIdle((_, id) => id === terminal.sessionId, { reason: "relaunch" })))
      return reporterFor(seat)
    })

  /** Holds a request's session for the scope, once its terminal is idle. Nothing, if no terminal has it by then. */
  const lease = Effect.fnUntraced(function* ({ engine, resume, fork: copy, mayJoinDesk }: TurnRequest) {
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

  /** Fails if a turn of our own would split the session. Processes are looked at only for a `fresh` one of ours. */
  const checkUnshared = Effect.fnUntraced(function* (
    request: TurnRequest,
    runner: Runner,
    fresh: boolean,
  ): Effect.fn.Return<void, Failure> {
    const { engine: id, resume, fork: copy } = request
    const { desk, binary = id } = engines.find((engine) => engine.id === id) ?? {}
    if (resume === undefined || copy || !desk?.isOpen) return
    const { isOpen } = desk
    if (isOpen !== "processes") return yield* (yield* isOpen(place, resume)) ? Effect.fail(unshared(true)) : Effect.void
    if (!fresh) return
    // A terminal with a plugin has said what it has open.
    const here = yield* realLocation(request.cwd)
    if ([...seats.value].some(([seat, cwd]) => seat.engine === id && cwd === here)) return
    if (yield* judgeByProcesses(binary, runner, request, resume)) return yield* Effect.fail(unshared(false))
  })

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
      const view = seat?.summon()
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
    serve: serveDesk({ engines, env, folder }, attach),
  }
})
export type Desk = Effect.Effect.Success<ReturnType<typeof makeDesk>>
