import { Effect, Schema } from "effect"
import { Job, Reached } from "../../routing/job.ts"
import { Database } from "../../store/database.ts"

const JobJson = Schema.parseJson(Job)
const ReachedJson = Schema.parseJson(Reached)
const Row = Schema.Struct({ job: JobJson, reached: ReachedJson })

/** Prompts that are queued or running. */
export class JobStore extends Effect.Service<JobStore>()("untether/JobStore", {
  effect: Effect.map(Database, ({ sql, run, rows }) => {
    const encodeJob = Schema.encodeSync(JobJson)
    const encodeReached = Schema.encodeSync(ReachedJson)
    return {
      add: (job: Job) => run(sql`INSERT INTO jobs (id, job) VALUES (${job.id}, ${encodeJob(job)})`),
      /** Neither this nor `note` brings back a job that was removed. */
      replace: (job: Job) => run(sql`UPDATE jobs SET job = ${encodeJob(job)} WHERE id = ${job.id}`),
      note: (id: string, reached: Reached) =>
        run(sql`INSERT OR REPLACE INTO reached SELECT id, ${encodeReached(reached)} FROM jobs WHERE id = ${id}`),
      remove: (id: string) => run(sql`DELETE FROM jobs WHERE id = ${id}`),
      all: rows(
        Row,
        sql`SELECT job, coalesce(reached, '{}') AS reached FROM jobs LEFT JOIN reached USING (id) ORDER BY seq`,
      ),
    }
  }),
}) {}
