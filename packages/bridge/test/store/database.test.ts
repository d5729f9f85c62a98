import { readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { Effect, Schema, TestClock } from "effect"
import { collection } from "../../src/store/collection.ts"
import { Database, layerDatabase } from "../../src/store/database.ts"
import { prune } from "../../src/store/prune.ts"

const scratchFile = Effect.map(scratchFolder, (folder) => join(folder, "untether.db"))
const opening = (file: string) => Effect.provide(layerDatabase(file))
const notes = collection("notes", Schema.String, "1 hour")

describe("the database", () => {
  it.scoped("is private to its owner, and keeps what it is given", () =>
    Effect.gen(function* () {
      const file = yield* scratchFile
      yield* opening(file)(Effect.flatMap(notes, (records) => records.set("1", "a", "kept")))
      expect(statSync(file).mode & 0o777).toBe(0o600)
      expect(yield* opening(file)(Effect.flatMap(notes, (records) => records.get("1", "a")))).toBe("kept")
    }),
  )

  it.scoped("is refused and left alone when it is damaged, or from a newer release", () =>
    Effect.gen(function* () {
      const [damaged, newer] = yield* Effect.all([scratchFile, scratchFile])
      writeFileSync(damaged, "not a database ".repeat(100))
      yield* opening(newer)(Effect.flatMap(Database, ({ sql, run }) => run(sql`PRAGMA user_version = 999`)))
      for (const [file, why] of [
        [damaged, "is damaged"],
        [newer, "a newer untether"],
      ] as const) {
        const before = readFileSync(file)
        expect((yield* Effect.flip(opening(file)(Effect.void))).message).toContain(why)
        expect(readFileSync(file)).toEqual(before)
      }
    }),
  )

  it.scoped("waits for the disk in all but an unflushed transaction, and can be made to catch up", () =>
    Effect.flatMap(scratchFile, (file) =>
      Effect.gen(function* () {
        const { sql, rows, transaction, unflushed, flush } = yield* Database
        const level = rows(Schema.Struct({ synchronous: Schema.Number }), sql`PRAGMA synchronous`)
        const [NORMAL, FULL] = [[{ synchronous: 1 }], [{ synchronous: 2 }]]
        const logged = Effect.sync(() => statSync(`${file}-wal`).size)

        expect(yield* unflushed(Effect.zipRight((yield* notes).set("1", "a", "kept"), level))).toEqual(NORMAL)
        const [before, , after] = yield* Effect.all([logged, flush, logged])
        expect(after).toBeGreaterThan(before)
        expect(yield* transaction(unflushed(level))).toEqual(FULL)
        yield* Effect.flip(unflushed(Effect.fail("no")))
        expect(yield* level).toEqual(FULL)
      }).pipe(opening(file)),
    ),
  )

  it.scoped("undoes a failed transaction, and with it what was to follow the commit", () =>
    Effect.flatMap(scratchFile, (file) =>
      Effect.gen(function* () {
        const { transaction, afterCommit } = yield* Database
        const records = yield* notes
        const followed: Array<string> = []
        const write = (key: string) =>
          Effect.zipRight(records.set("1", key, key), afterCommit(Effect.sync(() => void followed.push(key))))
        expect(yield* Effect.flip(transaction(Effect.zipRight(transaction(write("undone")), Effect.fail("no"))))).toBe(
          "no",
        )
        yield* transaction(write("kept"))
        expect([followed, (yield* records.list()).map(({ key }) => key)]).toEqual([["kept"], ["kept"]])
      }).pipe(opening(file)),
    ),
  )

  it.scoped("prunes what has lapsed", () =>
    Effect.flatMap(scratchFile, (file) =>
      Effect.gen(function* () {
        const { sql, rows } = yield* Database
        const records = yield* notes
        yield* records.set("1", "old", "x")
        yield* TestClock.adjust("61 minutes")
        yield* records.set("1", "new", "x")
        yield* prune
        expect(yield* rows(Schema.Unknown, sql`SELECT key FROM records`)).toEqual([{ key: "new" }])
      }).pipe(opening(file)),
    ),
  )
})
