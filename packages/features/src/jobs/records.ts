import { addressOfTenant, collection, type MachineHandle, Machines, Moves, NO_CHAT } from "@untether/bridge/api"
import { BackgroundJob } from "@untether/machine"
import { Effect } from "effect"

/** A job's id is unique only on its machine, so each machine has its own records. */
export const nameOn = ({ machine, name }: MachineHandle, records: string) =>
  machine === undefined ? records : `${records}@${name}`

/** The jobs as last seen. A worker that dies cannot say what went with it. */
export const knownJobs = (machine: MachineHandle) => collection(nameOn(machine, "jobs"), BackgroundJob)

/** What was last seen left running on each machine, which is not asked. */
export const jobsLastSeen = Effect.gen(function* () {
  const moves = yield* Moves
  const each = yield* Effect.forEach(yield* (yield* Machines).all, (machine) =>
    Effect.map(
      Effect.flatMap(knownJobs(machine), ({ list }) => list(NO_CHAT)),
      (all) =>
        all.map(({ value: job }) => {
          const at = addressOfTenant(job.tenant)
          return { ...job, machine: machine.machine, at: { ...at, chat: moves.current(at.chat) } }
        }),
    ),
  )
  return each.flat()
})
export type SeenJob = Effect.Effect.Success<typeof jobsLastSeen>[number]
