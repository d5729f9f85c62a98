import { Effect, Schema } from "effect"
import { OpenRequest } from "../../requests/open-request.ts"
import { Job } from "../../routing/job.ts"
import { Database } from "../../store/database.ts"
import { Checkpoint, type RunState } from "./state.ts"

const JobJson = Schema.parseJson(Job)
const CheckpointJson = Schema.parseJson(Checkpoint)
const RequestJson = Schema.parseJson(OpenRequest)
const checkpointOf = Schema.validateSync(Checkpoint)
const RunRow = Schema.Struct({ job: JobJson, checkpoint: CheckpointJson })
const RequestRow = Schema.Struct({ runId: Schema.String, request: RequestJson })

/** A checkpoint is stored as it is, and encoding it would check each setting four times over, several times in a turn. */
const encodeCheckpoint = (state: RunState) => JSON.stringify(checkpointOf(state) satisfies typeof Checkpoint.Encoded)

/** The runs that are queued or under way. Only a run's own writer changes its rows. */
export class RunStore extends Effect.Service<RunStore>()("untether/RunStore", {
  effect: Effect.map(Database, ({ sql, run, rows, transaction }) => {
    const encodeJob = Schema.encodeSync(JobJson)
    const encodeRequest = Schema.encodeSync(RequestJson)

    /** Writes what differs from `stored`. It never brings back a run that was removed. */
    const update = Effect.fnUntraced(function* (stored: RunState, state: RunState) {
      const { id } = state.job
      if (state.job !== stored.job) yield* run(sql`UPDATE jobs SET job = ${encodeJob(state.job)} WHERE id = ${id}`)
      yield* run(
        sql`INSERT OR REPLACE INTO checkpoints SELECT id, ${encodeCheckpoint(state)} FROM jobs WHERE id = ${id}`,
      )
      for (const gone of stored.requests.filter((open) => !state.requests.includes(open)))
        yield* run(sql`DELETE FROM requests WHERE turn_id = ${stored.turn?.id ?? ""} AND request_id = ${gone.id}`)
      for (const open of state.requests.filter((each) => !stored.requests.includes(each)))
        yield* run(sql`INSERT OR REPLACE INTO requests
          SELECT ${state.turn?.id ?? ""}, ${open.id}, id, ${encodeRequest(open)} FROM jobs WHERE id = ${id}`)
    }, transaction)

    return {
      add: (state: RunState) =>
        transaction(
          Effect.zipRight(
            run(sql`INSERT INTO jobs (id, job) VALUES (${state.job.id}, ${encodeJob(state.job)})`),
            update(state, state),
          ),
        ),
      update,
      remove: (id: string) => run(sql`DELETE FROM jobs WHERE id = ${id}`),
      /** Oldest first. */
      all: Effect.zipWith(
        rows(
          RunRow,
          sql`SELECT job, coalesce(checkpoint, '{}') AS checkpoint FROM jobs LEFT JOIN checkpoints USING (id) ORDER BY seq`,
        ),
        rows(RequestRow, sql`SELECT run_id AS runId, request FROM requests ORDER BY rowid`),
        (runs, requests): ReadonlyArray<RunState> =>
          runs.map(({ job, checkpoint }) => ({
            ...checkpoint,
            job,
            requests: requests.flatMap(({ runId, request }) => (runId === job.id ? [request] : [])),
          })),
      ),
    }
  }),
}) {}
