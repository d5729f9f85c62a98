import { Waitable } from "@untether/core"
import { Effect, Layer, Schema } from "effect"
import { Activity } from "../runs/state/activity.ts"
import { viewOf } from "../runs/state/run.ts"
import { RunStore } from "../runs/state/store.ts"
import { storedEntries } from "../schedule/scheduler.ts"
import { Database, layerDatabase } from "../store/database.ts"

/** Runs have been stored in their present form since this one. */
const OLDEST_FORMAT = 2

/**
 * The runs and scheduled prompts that a bridge left in its database, read with no lock and no migration. Nothing, if
 * the database has yet to be migrated to a format that can be read.
 */
export const readStoredWork = (file: string) =>
  Effect.gen(function* () {
    const { sql, rows } = yield* Database
    const [found] = yield* rows(Schema.Struct({ user_version: Schema.Number }), sql`PRAGMA user_version`)
    if ((found?.user_version ?? 0) < OLDEST_FORMAT) return undefined
    const runs = (yield* (yield* RunStore).all).map((state) =>
      viewOf(new Waitable(state), new Activity(), state.lane ?? ""),
    )
    return { runs, entries: yield* storedEntries }
  }).pipe(Effect.provide(Layer.provideMerge(RunStore.Default, layerDatabase(file, { readonly: true }))))
