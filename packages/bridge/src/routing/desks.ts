import { createHash } from "node:crypto"
import { Configuration } from "@untether/config"
import { Waitable } from "@untether/core"
import type { DeskSession, DeskSettings } from "@untether/machine"
import { Clock, Effect, Schedule, Schema, Stream } from "effect"
import { type MachineHandle, Machines } from "../machines/machines.ts"
import { collection, NO_CHAT } from "../store/collection.ts"
import { Database } from "../store/database.ts"
import { engineKey } from "../store/keys.ts"
import { checkoutsOn } from "./desk-place.ts"

const MOST_ON_A_MACHINE = 100
const WATCH_AGAIN = Schedule.exponential("1 second").pipe(
  Schedule.union(Schedule.spaced("15 seconds")),
  Schedule.resetAfter("2 minutes"),
)

export interface KnownDeskSession extends DeskSession {
  /** Short enough for a button. */
  readonly id: string
  readonly machine: string | undefined
  /** When its turn began, by this machine's clock. */
  readonly startedAt: number | undefined
}

/** The sessions that are open in terminals, as each machine last told of them, and whether the person is away. */
export class Desks extends Effect.Service<Desks>()("untether/Desks", {
  effect: Effect.gen(function* () {
    const configuration = yield* Configuration
    const machines = yield* Machines
    const { afterCommit } = yield* Database
    const records = yield* collection("desk", Schema.Boolean)
    let away = (yield* records.get(NO_CHAT, "away")) ?? false
    const changes = new Waitable(0)
    const changed = changes.update((count) => count + 1)
    const known = new Map<MachineHandle, ReadonlyArray<KnownDeskSession>>()

    const settingsFor = Effect.fnUntraced(function* (machine: MachineHandle) {
      const config = yield* configuration.current
      const checkouts = checkoutsOn(config, machine, yield* machine.patient.home)
      const folders = checkouts.flatMap(({ path, worktreesDir }) => [path, worktreesDir])
      return { away, afterSeconds: config.desk.after_seconds, folders } satisfies DeskSettings
    })

    const learn = (handle: MachineHandle) => (sessions: ReadonlyArray<DeskSession>) =>
      Effect.map(Clock.currentTimeMillis, (now) => {
        const { machine } = handle
        const describe = (session: DeskSession): KnownDeskSession => ({
          ...session,
          machine,
          id: createHash("sha256")
            .update(engineKey({ machine, engine: session.engine }, session.sessionId))
            .digest("base64url")
            .slice(0, 16),
          startedAt: session.workingMillis === undefined ? undefined : now - session.workingMillis,
        })
        known.set(handle, sessions.slice(0, MOST_ON_A_MACHINE).map(describe))
      })

    /** Returns when the settings may have changed. */
    const watchOnce = Effect.fnUntraced(function* (machine: MachineHandle) {
      const seen = changes.value
      const watching = Stream.runForEach(machine.patient.calls.WatchDesk(yield* settingsFor(machine)), learn(machine))
      yield* Effect.raceFirst(
        Effect.zipRight(watching, Effect.fail("ended")),
        changes.until((now) => now !== seen),
      ).pipe(Effect.onError(() => Effect.sync(() => known.delete(machine))))
    })

    return {
      /** A machine that is away has none, since nothing could be done with them. */
      sessions: (): ReadonlyArray<KnownDeskSession> =>
        [...known].flatMap(([machine, sessions]) => (machines.isAway(machine) ? [] : sessions)),
      isAway: () => away,
      setAway: (value: boolean) =>
        Effect.zipRight(
          records.set(NO_CHAT, "away", value),
          afterCommit(
            Effect.zipRight(
              Effect.sync(() => {
                away = value
              }),
              changed,
            ),
          ),
        ),
      /** Keeps each machine's worker told, which also keeps one running for its terminals to call. */
      attend: Effect.all(
        [
          Stream.runForEach(configuration.changes, () => changed),
          machines.onEach((machine) => Effect.ignore(Effect.retry(Effect.forever(watchOnce(machine)), WATCH_AGAIN))),
        ],
        { concurrency: 2 },
      ),
    }
  }),
}) {}
