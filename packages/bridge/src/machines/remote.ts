import { Waitable } from "@untether/core"
import type { LinkState, MachineConfig, RemoteMachine } from "@untether/machine"
import { Effect, Stream } from "effect"

/** All that the bridge knows of another machine. It changes in place, and `onChange` tells of it. */
export interface Standing {
  /** `Up` only once the machine has been configured over this link. */
  link: LinkState
  /** Known from the first time that it is up. */
  home?: string
  /** The engines that it has. Absent until it has said. */
  installed?: ReadonlyArray<string>
  /** It has left the config, or its table has changed and a new link takes over. */
  closed: boolean
}

const LAST_CALLS_WAIT = "5 seconds"

export type ConfigFor = (home: string) => MachineConfig

const stopWork = (machine: RemoteMachine) =>
  Effect.all(
    [
      Effect.flatMap(machine.Turns(), (ids) => machine.Forget({ ids })),
      Effect.flatMap(machine.RunningShells(), (ids) => Effect.forEach(ids, (id) => machine.StopShell({ id }))),
      // An idle session could start turns of its own.
      machine.CloseIdle({ evenIfNeeded: true }),
    ],
    { concurrency: "unbounded" },
  ).pipe(Effect.interruptible, Effect.timeout(LAST_CALLS_WAIT), Effect.ignoreLogged)

/** Keeps another machine configured, each time that its link comes up and each time that the config changes. */
export const superviseRemote = Effect.fnUntraced(function* (
  machine: RemoteMachine,
  first: ConfigFor,
  onChange: () => void,
) {
  const standing: Standing = { link: { _tag: "Connecting" }, closed: false }
  const changes = new Waitable(standing)
  let wanted = first
  let told: ConfigFor | undefined
  let link = standing.link
  const update = (change: Partial<Standing>) => {
    Object.assign(standing, change)
    changes.touch()
    onChange()
  }

  const noteEngines = (installed: ReadonlyArray<string>) => update({ installed })

  const configure = Effect.gen(function* () {
    const { home } = yield* changes.until(
      () => link._tag === "Up" && (told !== wanted || standing.link._tag !== "Up") && link,
    )
    const config = wanted
    yield* machine.Configure(config(home))
    yield* Effect.ignoreLogged(Effect.tap(machine.InstalledEngines(), noteEngines))
    told = config
    update({ link, home })
  })

  const follow = Stream.runForEach(machine.state.changes, (next) =>
    Effect.sync(() => {
      link = next
      update(next._tag === "Up" && standing.link._tag !== "Up" ? {} : { link })
    }),
  )
  const keepConfigured = Effect.forever(
    Effect.catchAllDefect(configure, (defect) => Effect.zipRight(Effect.logError(defect), Effect.sleep("5 seconds"))),
  )
  for (const work of [follow, keepConfigured]) yield* Effect.forkScoped(Effect.interruptible(work))

  return {
    machine,
    standing: standing as Readonly<Standing>,
    noteEngines,
    /** Calls may go now: it is up, and has the latest config. */
    isReady: () => standing.link._tag === "Up" && told === wanted,
    until: (holds: () => boolean) => Effect.asVoid(changes.until(holds)),
    reconfigure: (next: ConfigFor) => {
      wanted = next
      changes.touch()
    },
    /** Ends what the bridge has under way there, if it can be reached, as nobody will follow or cancel it now. */
    stopWork: Effect.suspend(() => (link._tag === "Up" ? stopWork(machine) : Effect.void)),
    close: () => update({ closed: true }),
  }
})
export type Remote = Effect.Effect.Success<ReturnType<typeof superviseRemote>>
