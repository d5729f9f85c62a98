// Which worker each call goes to. A call that is not named here goes to the current one, which is started for it.
import { totalmem } from "node:os"
import type * as RpcGroup from "@effect/rpc/RpcGroup"
import { availableMemory, memoryIsBelow } from "@untether/core"
import { Effect, Stream } from "effect"
import { MachineError, UnknownTurn } from "../errors.ts"
import type { Health } from "../link.ts"
import { type MachineMethods, MachineRpcs } from "../machine.ts"
import type { JournalEntry, SessionRequest, UnpromptedTurn } from "../turns.ts"
import { type AnyCall, everyMethod, LinkLost } from "../wire/rpc.ts"
import type { Link } from "./link.ts"
import type { Workers } from "./workers.ts"

type Remote = Link["methods"]

/** A call that kills its worker would otherwise start workers for ever. */
const MOST_REPEATS = 3

const lost = () => new MachineError({ message: "The link to the worker was lost. Try again." })

const sum = (numbers: ReadonlyArray<number>) => numbers.reduce((total, each) => total + each, 0)

const anyTrue = (answers: ReadonlyArray<boolean>) => answers.includes(true)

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

/** Reads a turn's journal, and after a lost link reads on from the last entry. */
export const resumingEvents = (
  read: (after: number) => Stream.Stream<JournalEntry, UnknownTurn | LinkLost>,
  after: number,
): Stream.Stream<JournalEntry, UnknownTurn> =>
  Stream.suspend(() => {
    let last = after
    return read(after).pipe(
      Stream.map((entry) => {
        last = entry.seq
        return entry
      }),
      Stream.catchTag("LinkLost", () => resumingEvents(read, last)),
    )
  })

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
  ) =>
    Effect.retry(Effect.flatMap(choose, call), {
      times: MOST_REPEATS,
      while: (error) => error instanceof LinkLost,
    }).pipe(
      Effect.mapError((error) => (error instanceof LinkLost ? lost() : (error as Exclude<E, LinkLost> | MachineError))),
    )

  /** Asks all that are running, and starts none. */
  const onAll = <A>(call: (remote: Remote) => Effect.Effect<A, LinkLost>) =>
    untilAnswered(Effect.flatMap(workers.all, (links) => Effect.forEach(links, ({ methods }) => call(methods))))

  /** The same, for a call that a retired worker may be too old to know. */
  const onAllWith = <A>(name: keyof Remote, call: (remote: Remote) => Effect.Effect<A, LinkLost>) =>
    untilAnswered(Effect.flatMap(linksWith(name), (links) => Effect.forEach(links, ({ methods }) => call(methods))))
  const linksWith = (name: keyof Remote) =>
    Effect.map(workers.all, (links) => links.filter(({ greeting }) => greeting.methods.includes(name)))

  /** The worker that is running this command. Once it has ended, any can read what it left. */
  const forShell = Effect.fnUntraced(function* (id: string) {
    for (const link of yield* linksWith("RunningShells"))
      if (!workers.isCurrent(link) && (yield* link.methods.RunningShells()).includes(id)) return link
    return yield* workers.current
  })

  /** Asks each in turn, until one knows the turn. */
  const onHolder = <A>(turnId: string, call: (remote: Remote) => Effect.Effect<A, UnknownTurn | LinkLost>) =>
    untilAnswered(
      Effect.flatMap(workers.all, (links) =>
        links.reduceRight<ReturnType<typeof call>>(
          (next, { methods }) => Effect.catchTag(call(methods), "UnknownTurn", () => next),
          Effect.failSync(() => new UnknownTurn({ turnId })),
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

  const fromHolder = (turnId: string) => (after: number) =>
    Stream.unwrap(
      Effect.map(workers.all, (links) =>
        links.reduceRight<Stream.Stream<JournalEntry, UnknownTurn | LinkLost>>(
          (next, { methods }) => Stream.catchTag(methods.Events({ turnId, after }), "UnknownTurn", () => next),
          Stream.failSync(() => new UnknownTurn({ turnId })),
        ),
      ),
    )

  const watch = eachTurnOnce(
    Stream.flatMap(workers.links, ({ methods }) => Stream.catchTag(methods.Watch(), "LinkLost", () => Stream.empty), {
      concurrency: "unbounded",
    }),
  )

  /** The method by its name, whatever its types. */
  const methodOf = <Result>({ methods, greeting }: Link, { name }: AnyCall) =>
    greeting.methods.includes(name)
      ? Effect.succeed((methods as unknown as Record<typeof name, unknown>)[name] as (payload: unknown) => Result)
      : Effect.fail(new MachineError({ message: "The worker is of another version. Send /restart, then try again." }))
  const declared = (call: AnyCall) => (error: unknown) =>
    call.mayFailWith(error) ? Effect.fail(error) : Effect.die(error)

  const onCurrent = everyMethod<RpcGroup.Rpcs<typeof MachineRpcs>>(
    MachineRpcs,
    (call, payload) =>
      onChosen(workers.current, (link) =>
        Effect.flatMap(methodOf<Effect.Effect<unknown, unknown>>(link, call), (method) => method(payload)),
      ).pipe(Effect.catchAll(declared(call))),
    // Not repeated, since it has no way to go on from where it was.
    (call, payload) =>
      Effect.flatMap(workers.current, (link) => methodOf<Stream.Stream<unknown, unknown>>(link, call)).pipe(
        Effect.map((method) => method(payload)),
        Stream.unwrap,
        Stream.catchAll((error) => declared(call)(error instanceof LinkLost ? lost() : error)),
      ),
  )

  return {
    ...onCurrent,
    Configure: workers.configure,
    Watch: () => watch,
    Events: ({ turnId, after }) => resumingEvents(fromHolder(turnId), after),

    OpenTurn: (request) => onChosen(forSession(request, request.turnId), ({ methods }) => methods.OpenTurn(request)),
    SendTurn: (request) => onChosen(forSession(request, request.turnId), ({ methods }) => methods.SendTurn(request)),
    Warm: (request) =>
      Effect.sync(
        () =>
          void background(Effect.ignoreLogged(onChosen(forSession(request), ({ methods }) => methods.Warm(request)))),
      ),

    StartTurn: (payload) => onHolder(payload.turnId, ({ StartTurn }) => StartTurn(payload)),
    Respond: (payload) => onHolder(payload.turnId, ({ Respond }) => Respond(payload)),
    StartOfTurn: (payload) => onHolder(payload.turnId, ({ StartOfTurn }) => StartOfTurn(payload)),
    EndOfTurn: (payload) => onHolder(payload.turnId, ({ EndOfTurn }) => EndOfTurn(payload)),
    Steer: (payload) => onHolder(payload.turnId, ({ Steer }) => Steer(payload)),

    CancelGit: (payload) => Effect.asVoid(onAllWith("CancelGit", ({ CancelGit }) => CancelGit(payload))),
    CancelClone: (payload) => Effect.asVoid(onAllWith("CancelClone", ({ CancelClone }) => CancelClone(payload))),

    ShellState: (payload) => onChosen(forShell(payload.id), ({ methods }) => methods.ShellState(payload)),
    StopShell: (payload) => Effect.asVoid(onAllWith("StopShell", ({ StopShell }) => StopShell(payload))),
    RunningShells: () =>
      Effect.map(
        onAllWith("RunningShells", ({ RunningShells }) => RunningShells()),
        (ids) => ids.flat(),
      ),

    Jobs: (payload) =>
      Effect.map(
        onAllWith("Jobs", ({ Jobs }) => Jobs(payload)),
        (all) => ({ running: all.flatMap(({ running }) => running), ended: all.flatMap(({ ended }) => ended) }),
      ),
    KeepJob: (payload) =>
      Effect.map(
        onAllWith("KeepJob", ({ KeepJob }) => KeepJob(payload)),
        anyTrue,
      ),
    StopJob: (payload) =>
      Effect.map(
        onAllWith("StopJob", ({ StopJob }) => StopJob(payload)),
        anyTrue,
      ),
    JobLog: (payload) =>
      Effect.map(
        onAllWith("JobLog", ({ JobLog }) => JobLog(payload)),
        (logs) => logs.find(Boolean),
      ),
    ForgetJobs: (payload) => Effect.asVoid(onAllWith("ForgetJobs", ({ ForgetJobs }) => ForgetJobs(payload))),

    FollowDesk: (payload) =>
      Effect.map(
        onAllWith("FollowDesk", ({ FollowDesk }) => FollowDesk(payload)),
        anyTrue,
      ),

    SetLevel: (payload) => onHolder(payload.turnId, ({ SetLevel }) => SetLevel(payload)),
    Stop: (payload) => Effect.asVoid(onAll(({ Stop }) => Stop(payload))),
    Forget: (payload) => Effect.asVoid(onAll(({ Forget }) => Forget(payload))),
    Turns: () =>
      Effect.map(
        onAll(({ Turns }) => Turns()),
        (ids) => [...new Set(ids.flat())],
      ),
    CloseIdle: (payload) =>
      Effect.map(
        onAll(({ CloseIdle }) => CloseIdle(payload)),
        sum,
      ),
    // The workers are on this machine, and every turn asks this first.
    ShortOfMemory: ({ megabytes }) =>
      Effect.tap(memoryIsBelow(megabytes), (short) =>
        short ? onAll(({ ShortOfMemory }) => ShortOfMemory({ megabytes })) : Effect.void,
      ),
    IsLive: (payload) =>
      Effect.map(
        onAll(({ IsLive }) => IsLive(payload)),
        anyTrue,
      ),
    Commands: (payload) =>
      Effect.map(
        onAll(({ Commands }) => Commands(payload)),
        (lists) => lists.findLast(({ length }) => length > 0) ?? [],
      ),
    Health: () =>
      Effect.flatMap(
        onAll(({ Health }) => Health()),
        addUp,
      ),
  }
}
