// Which worker each call goes to. A call that is not named here goes to the current one, which is started for it.
import { totalmem } from "node:os"
import type * as RpcGroup from "@effect/rpc/RpcGroup"
import { availableMemory, memoryIsBelow } from "@untether/core"
import { Effect, Stream } from "effect"
import { MachineError, UnknownTurn } from "../errors.ts"
import type { Health } from "../link.ts"
import { type MachineMethods, MachineRpcs } from "../machine.ts"
import { resumingEvents } from "../resuming-events.ts"
import type { EventsRequest, JournalEntry, SessionRequest, UnpromptedTurn } from "../turns.ts"
import { callNamed } from "../wire/by-name.ts"
import { type AnyCall, everyMethod, LinkLost } from "../wire/rpc.ts"
import type { Link } from "./link.ts"
import type { Workers } from "./workers.ts"

type Remote = Link["methods"]
/** The calls that answer once, and fail with no more than `E`. */
type Failing<E> = {
  [Name in keyof Remote]: ReturnType<Remote[Name]> extends Effect.Effect<unknown, E> ? Name : never
}[keyof Remote]
type Payload<Name extends keyof Remote> = Parameters<Remote[Name]>[0]
type Answer<Name extends keyof Remote> = ReturnType<Remote[Name]> extends Effect.Effect<infer A, unknown> ? A : never

/** A call that kills its worker would otherwise start workers for ever. */
const MOST_REPEATS = 3

const lost = () => new MachineError({ message: "The link to the worker was lost. Try again." })

const sum = (numbers: ReadonlyArray<number>) => numbers.reduce((total, each) => total + each, 0)

const anyTrue = (answers: ReadonlyArray<boolean>) => answers.includes(true)

const nothing = (): void => {}

const addUp = Effect.fnUntraced(function* (all: ReadonlyArray<Health>) {
  const resident = sum(all.map(({ memory }) => memory.resident ?? 0))
  return {
    memory: { ...(all[0]?.memory ?? { available: yield* availableMemory, total: totalmem() }), resident },
    sessions: sum(all.map(({ sessions }) => sessions)),
    processes: sum(all.map(({ processes }) => processes)),
  }
})

/** Repeats a call for as long as its link is lost. */
export const untilAnswered = <A, E>(call: Effect.Effect<A, E | LinkLost>): Effect.Effect<A, Exclude<E, LinkLost>> =>
  Effect.catchAll(call, (error) =>
    error instanceof LinkLost ? untilAnswered(call) : Effect.fail(error as Exclude<E, LinkLost>),
  )

/** Each new link tells again of the turns that are not forgotten yet. */
export const eachTurnOnce = (turns: Stream.Stream<UnpromptedTurn>) =>
  Stream.suspend(() => {
    const told = new Set<string>()
    return Stream.filter(turns, ({ turnId }) => !told.has(turnId) && Boolean(told.add(turnId)))
  })

/** The methods of a `Machine`. A call whose link is lost is routed again, once it is known what became of the worker. */
export const routeCalls = (workers: Workers, background: (work: Effect.Effect<unknown>) => unknown): MachineMethods => {
  const onChosen = <A, E>(
    choose: Effect.Effect<Link, MachineError | LinkLost>,
    call: (link: Link) => Effect.Effect<A, E>,
    repeats = MOST_REPEATS,
  ): Effect.Effect<A, Exclude<E, LinkLost> | MachineError> =>
    Effect.catchAll(Effect.flatMap(choose, call), (error) => {
      if (!(error instanceof LinkLost)) return Effect.fail(error as Exclude<E, LinkLost> | MachineError)
      return repeats > 0 ? onChosen(choose, call, repeats - 1) : lost()
    })

  /** A retired worker may be too old to know a call. */
  const linksWith = (name: keyof Remote) =>
    Effect.map(workers.all, (links) => links.filter(({ greeting }) => greeting.methods.includes(name)))

  /** Asks all that are running, and starts none. */
  const onAll =
    <Name extends Failing<LinkLost>>(name: Name) =>
    (payload: Payload<Name>) =>
      untilAnswered(
        Effect.flatMap(linksWith(name), (links) =>
          Effect.forEach(links, ({ methods }) =>
            callNamed<Effect.Effect<Answer<Name>, LinkLost>>(methods, name, payload),
          ),
        ),
      )
  const combined =
    <Name extends Failing<LinkLost>, B>(name: Name, combine: (answers: ReadonlyArray<Answer<Name>>) => B) =>
    (payload: Payload<Name>) =>
      Effect.map(onAll(name)(payload), combine)

  /** The retired worker that lists this id, or else the current one. */
  const listing = Effect.fnUntraced(function* (list: "RunningShells" | "LongCalls", id: string) {
    for (const link of yield* linksWith(list))
      if (!workers.isCurrent(link) && (yield* link.methods[list]()).includes(id)) return link
    return yield* workers.current
  })

  /** Asks each in turn, until one knows the turn. */
  const onHolder =
    <Name extends Failing<UnknownTurn | LinkLost>>(name: Name) =>
    (payload: Payload<Name> & { readonly turnId: string }) =>
      untilAnswered(
        Effect.flatMap(workers.all, (links) =>
          links.reduceRight<Effect.Effect<Answer<Name>, UnknownTurn | LinkLost>>(
            (next, { methods }) =>
              Effect.catchTag(callNamed<typeof next>(methods, name, payload), "UnknownTurn", () => next),
            Effect.failSync(() => new UnknownTurn({ turnId: payload.turnId })),
          ),
        ),
      )

  /** A retired worker keeps a turn that it has opened, and a session for as long as that is at work. */
  const forSession = Effect.fnUntraced(function* ({ engine, resume, fork }: SessionRequest, turnId?: string) {
    for (const link of yield* workers.all) {
      if (workers.isCurrent(link)) continue
      if (turnId !== undefined && (yield* link.methods.Turns()).includes(turnId)) return link
      if (resume !== undefined && !fork && (yield* link.methods.IsLive({ engine, sessionId: resume }))) return link
    }
    return yield* workers.current
  })

  const fromHolder = (request: EventsRequest) =>
    Stream.unwrap(
      Effect.map(workers.all, (links) =>
        links.reduceRight<Stream.Stream<JournalEntry, UnknownTurn | LinkLost>>(
          (next, { methods }) => Stream.catchTag(methods.Events(request), "UnknownTurn", () => next),
          Stream.failSync(() => new UnknownTurn({ turnId: request.turnId })),
        ),
      ),
    )

  const watch = eachTurnOnce(
    Stream.flatMap(workers.links, ({ methods }) => Stream.catchTag(methods.Watch(), "LinkLost", () => Stream.empty), {
      concurrency: "unbounded",
    }),
  )

  const ifKnown = <Result>({ methods, greeting }: Link, { name }: AnyCall, payload: unknown) =>
    greeting.methods.includes(name)
      ? Effect.succeed(callNamed<Result>(methods, name, payload))
      : Effect.fail(new MachineError({ message: "The worker is of another version. Send /restart, then try again." }))
  const declared = (call: AnyCall) => (error: unknown) =>
    call.mayFailWith(error) ? Effect.fail(error) : Effect.die(error)

  const onCurrent = everyMethod<RpcGroup.Rpcs<typeof MachineRpcs>>(
    MachineRpcs,
    (call, payload) =>
      onChosen(workers.current, (link) =>
        Effect.flatten(ifKnown<Effect.Effect<unknown, unknown>>(link, call, payload)),
      ).pipe(Effect.catchAll(declared(call))),
    // Not repeated, since it has no way to go on from where it was.
    (call, payload) =>
      Effect.flatMap(workers.current, (link) => ifKnown<Stream.Stream<unknown, unknown>>(link, call, payload)).pipe(
        Stream.unwrap,
        Stream.catchAll((error) => declared(call)(error instanceof LinkLost ? lost() : error)),
      ),
  )

  return {
    ...onCurrent,
    Configure: workers.configure,
    Watch: () => watch,
    Events: resumingEvents<UnknownTurn, LinkLost>(LinkLost, fromHolder),

    OpenTurn: (request) => onChosen(forSession(request, request.turnId), ({ methods }) => methods.OpenTurn(request)),
    SendTurn: (request) => onChosen(forSession(request, request.turnId), ({ methods }) => methods.SendTurn(request)),
    Warm: (request) =>
      Effect.sync(
        () =>
          void background(Effect.ignoreLogged(onChosen(forSession(request), ({ methods }) => methods.Warm(request)))),
      ),

    StartTurn: onHolder("StartTurn"),
    Respond: onHolder("Respond"),
    StartOfTurn: onHolder("StartOfTurn"),
    EndOfTurn: onHolder("EndOfTurn"),
    Steer: onHolder("Steer"),
    SetLevel: onHolder("SetLevel"),

    // A repeat joins the call that a retired worker has begun, which the current one would carry out a second time.
    RunGit: (step) => onChosen(listing("LongCalls", step.callId), ({ methods }) => methods.RunGit(step)),
    Clone: (clone) => onChosen(listing("LongCalls", clone.callId), ({ methods }) => methods.Clone(clone)),
    LongCalls: combined("LongCalls", (ids) => ids.flat()),
    CancelGit: combined("CancelGit", nothing),
    CancelClone: combined("CancelClone", nothing),

    // Once a command has ended, any worker can read what it left.
    ShellState: (shell) => onChosen(listing("RunningShells", shell.id), ({ methods }) => methods.ShellState(shell)),
    StopShell: combined("StopShell", nothing),
    RunningShells: combined("RunningShells", (ids) => ids.flat()),

    Jobs: combined("Jobs", (all) => ({
      running: all.flatMap(({ running }) => running),
      ended: all.flatMap(({ ended }) => ended),
    })),
    KeepJob: combined("KeepJob", anyTrue),
    StopJob: combined("StopJob", anyTrue),
    JobLog: combined("JobLog", (logs) => logs.find(Boolean)),
    ForgetJobs: combined("ForgetJobs", nothing),

    FollowDesk: combined("FollowDesk", anyTrue),

    Stop: combined("Stop", nothing),
    Forget: combined("Forget", nothing),
    Turns: combined("Turns", (ids) => [...new Set(ids.flat())]),
    CloseIdle: combined("CloseIdle", sum),
    // The workers are on this machine, and every turn asks this first.
    ShortOfMemory: (wanted) =>
      Effect.tap(memoryIsBelow(wanted.megabytes), (short) => (short ? onAll("ShortOfMemory")(wanted) : Effect.void)),
    IsLive: combined("IsLive", anyTrue),
    Commands: combined("Commands", (lists) => lists.findLast(({ length }) => length > 0) ?? []),
    Health: () => Effect.flatMap(onAll("Health")(), addUp),
  }
}
