import { homedir } from "node:os"
import { type Config, Configuration } from "@untether/config"
import { Waitable } from "@untether/core"
import {
  type FallibleMethods,
  type LinkState,
  Links,
  LOCAL_MACHINE,
  Machine,
  type MachineError,
  type Workspace,
  workspaceOf,
} from "@untether/machine"
import { Effect, ExecutionStrategy, Exit, FiberMap, Option, Scope, Stream } from "effect"
import { Setup } from "../setup.ts"
import { type MachineRef, machineOf } from "../store/keys.ts"
import { immediateCalls, notInConfig, patientCalls, reachNow, reachPatiently } from "./calls.ts"
import { enginesOf, remoteConfig } from "./machine-config.ts"
import { type Remote, superviseRemote } from "./remote.ts"
import { makeTenantGuard } from "./tenants.ts"

/** A link that has gone silent is not known to be lost for some time, and a chat's lane must not wait for that. */
const LANE_WAIT = "1500 millis"

/** A way to call one machine. */
export interface Access {
  readonly calls: FallibleMethods
  readonly workspace: Workspace["Type"]
  /** Its home folder. This makes no call, so it is also the way to ask whether the machine can be reached. */
  readonly home: Effect.Effect<string, MachineError>
}

/** One machine. Its own calls fail as soon as it is away, which is what a command needs. */
export interface MachineHandle extends Access {
  /** As a job or an origin has it: absent for the bridge's own. */
  readonly machine: string | undefined
  readonly name: string
  /** These wait while it is away, and fail only if it leaves the config. They never belong in a chat's lane. */
  readonly patient: Access
}

const access = (calls: FallibleMethods, home: Access["home"]): Access => ({
  calls,
  workspace: workspaceOf(calls),
  home,
})

interface Linked {
  readonly table: string
  readonly remote: Remote
  readonly scope: Scope.CloseableScope
}

/** Every machine that runs can be on. There is no way to call one without saying which. */
export class Machines extends Effect.Service<Machines>()("untether/Machines", {
  scoped: Effect.gen(function* () {
    const configuration = yield* Configuration
    const setup = yield* Setup
    const ownMachine = yield* Machine
    const links = Option.getOrUndefined(yield* Effect.serviceOption(Links))
    const guardTenants = yield* makeTenantGuard
    const scope = yield* Effect.scope
    const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
    const linked = new Map<string, Linked>()
    /** Counts the changes to any machine's standing. */
    const version = new Waitable(0)
    const changed = () => version.set(version.value + 1)
    let applied: Config | undefined

    const apply = Effect.fnUntraced(
      function* () {
        const config = yield* configuration.current
        if (config === applied) return
        const configFor = (home: string) => remoteConfig(config, enginesOf(setup, config), home)
        for (const [name, { table, remote, scope: own }] of linked) {
          if (table === JSON.stringify(config.machines[name])) remote.reconfigure(configFor)
          else {
            linked.delete(name)
            remote.close()
            const last = name in config.machines ? Effect.void : remote.stopWork
            yield* Effect.forkIn(Effect.ensuring(last, Scope.close(own, Exit.void)), scope)
          }
        }
        for (const [name, table] of Object.entries(config.machines)) {
          if (linked.has(name) || !links) continue
          const own = yield* Scope.fork(scope, ExecutionStrategy.sequential)
          const opened = Effect.flatMap(links.open(name, table), (machine) =>
            superviseRemote(machine, configFor, changed),
          )
          linked.set(name, { table: JSON.stringify(table), remote: yield* Scope.extend(opened, own), scope: own })
        }
        applied = config
        changed()
      },
      Effect.uninterruptible,
      oneAtATime,
    )
    const upToDate = Effect.flatMap(configuration.current, (config) => (config === applied ? Effect.void : apply()))
    yield* upToDate
    yield* Effect.forkScoped(Effect.interruptible(Stream.runForEach(configuration.changes, () => upToDate)))

    const ownAccess = access(ownMachine, Effect.succeed(setup.env.HOME || homedir()))
    const own: MachineHandle = { ...ownAccess, machine: undefined, name: LOCAL_MACHINE, patient: ownAccess }
    const handles = new Map([[own.name, own]])
    const find = (name: string) => Effect.map(upToDate, () => linked.get(name)?.remote)

    const handleOf = (name: string): MachineHandle => {
      const patient = patientCalls(name, find(name))
      // An upload that the link cut off leaves a draft in the project, which goes as soon as the machine is back.
      const AbortUpload: FallibleMethods["AbortUpload"] = (request) =>
        Effect.asVoid(Effect.forkIn(Effect.interruptible(Effect.ignore(patient.AbortUpload(request))), scope))
      const through = (calls: FallibleMethods, reach: typeof reachNow) =>
        access(
          guardTenants(name, { ...calls, AbortUpload }),
          Effect.map(reach(name, find(name)), ({ standing }) => standing.home ?? "/"),
        )
      return {
        ...through(immediateCalls(name, find(name)), reachNow),
        machine: name,
        name,
        patient: through(patient, reachPatiently),
      }
    }

    const on = (where: MachineRef): MachineHandle => {
      const name = machineOf(where)
      const handle = handles.get(name) ?? handleOf(name)
      handles.set(name, handle)
      return handle
    }

    /** Nothing, for the bridge's own machine and for one that is not in the config. */
    const linkOf = (where: MachineRef): LinkState | undefined => linked.get(machineOf(where))?.remote.standing.link
    const isAway = (where: MachineRef) => (linkOf(where)?._tag ?? "Up") !== "Up"
    const all = Effect.map(upToDate, () => [own, ...[...linked.keys()].map((machine) => on({ machine }))])

    /** `instead` stands in for the answer of another machine that is away, goes away, or is slow to give it. */
    const unlessAway = <A, E, R, B>(where: MachineRef, ask: Effect.Effect<A, E, R>, instead: () => B) =>
      Effect.suspend((): Effect.Effect<A | B, E, R> => {
        if (where.machine === undefined) return ask
        if (isAway(where)) return Effect.sync(instead)
        return Effect.interruptible(ask).pipe(
          Effect.catchIf(
            () => isAway(where),
            () => Effect.sync(instead),
          ),
          Effect.timeoutTo({ duration: LANE_WAIT, onSuccess: (answer) => answer, onTimeout: instead }),
        )
      })

    /** Asks them all at once. There is no answer from one that is away, is slow or fails. */
    const askEach = <A, E, R>(ask: (machine: MachineHandle) => Effect.Effect<A, E, R>) =>
      Effect.flatMap(all, (machines) =>
        Effect.forEach(
          machines,
          (machine) =>
            unlessAway(machine, ask(machine), () => undefined).pipe(
              Effect.match({
                onSuccess: (answer) => ({ machine, answer }),
                onFailure: () => ({ machine, answer: undefined }),
              }),
            ),
          { concurrency: "unbounded" },
        ),
      )

    /** Emits now, and after each change to the machines or their links. A slow reader gets several as one. */
    const changes: Stream.Stream<void> = Stream.unfoldEffect(-1, (seen) =>
      Effect.map(
        version.until((now) => now !== seen),
        () => Option.some([undefined, version.value] as const),
      ),
    )

    /** Keeps `work` going for each machine, from when it joins the config until it leaves or gets a new link. */
    const onEach = <R>(work: (machine: MachineHandle) => Effect.Effect<unknown, never, R>) =>
      Effect.gen(function* () {
        const working = yield* FiberMap.make<Linked | MachineHandle>()
        const begun = new WeakSet<Linked>()
        const begin = (key: Linked | MachineHandle, machine: MachineHandle) =>
          FiberMap.run(working, key, Effect.interruptible(Effect.catchAllDefect(work(machine), Effect.logError)))
        yield* begin(own, own)
        yield* Stream.runForEach(changes, () =>
          Effect.gen(function* () {
            for (const [key] of [...working])
              if ("remote" in key && key.remote.standing.closed) yield* FiberMap.remove(working, key)
            for (const [machine, link] of [...linked])
              if (!begun.has(link) && begun.add(link)) yield* begin(link, on({ machine }))
          }),
        )
      }).pipe(Effect.scoped)

    return {
      on,
      own,
      /** The bridge's own, and then the config's. */
      all,
      askEach,
      unlessAway,
      linkOf,
      /** The same, with the latest round trip's time, which is not a change. */
      measuredLinkOf: Effect.fnUntraced(function* (where: MachineRef) {
        const remote = linked.get(machineOf(where))?.remote
        return remote?.standing.link._tag === "Up" ? yield* remote.machine.state.get : linkOf(where)
      }),
      /** It is in the config, and its link is not up. */
      isAway,
      /** Waits until a condition on the machines holds. */
      until: (holds: () => boolean) => Effect.asVoid(version.until(holds)),
      changes,
      onEach,
      /** Whether a machine's turns go on when the bridge restarts. */
      outlivesBridge: (where: MachineRef) => on(where) !== own || ownMachine.outlivesBridge,
      /** The engines that another machine last said it has. With `afresh`, it is asked again if it is up. */
      installedOn: Effect.fnUntraced(function* (name: string, afresh: boolean) {
        const remote = yield* find(name)
        if (!remote) return yield* notInConfig(name)
        const ask = Effect.map(on({ machine: name }).calls.InstalledEngines(), remote.noteEngines)
        if (afresh) yield* Effect.ignore(unlessAway({ machine: name }, ask, () => undefined))
        return remote.standing.installed
      }),
    }
  }),
}) {}

/** The machine of a job, an origin, a route or a folder. */
export const machineFor = (where: MachineRef) => Effect.map(Machines, (machines) => machines.on(where))

/** Its worktrees, snapshots and files. A call fails at once if the machine is away. */
export const workspaceFor = (where: MachineRef) => Effect.map(machineFor(where), ({ workspace }) => workspace)
