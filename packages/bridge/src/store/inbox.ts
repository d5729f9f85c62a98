import { type Batch, Incoming } from "@untether/chat"
import { Clock, Effect, Schema } from "effect"
import { collection, NO_CHAT } from "./collection.ts"
import { Database } from "./database.ts"

const IncomingJson = Schema.parseJson(Incoming)
const Update = Schema.Struct({ id: Schema.String, incoming: IncomingJson })
export type Update = typeof Update.Type

/** Updates that a transport handed over, from their arrival until they have taken effect. */
export class Inbox extends Effect.Service<Inbox>()("untether/Inbox", {
  effect: Effect.gen(function* () {
    const { sql, rows, transaction, unflushed, flush, afterCommit } = yield* Database
    const cursors = yield* collection("cursors", Schema.String)
    const firstStarts = yield* collection("first-starts", Schema.Number)
    const encode = Schema.encodeSync(IncomingJson)
    return {
      cursor: (bot: string) => cursors.get(NO_CHAT, bot),
      /** When this bot was first listened to, which is now if it never was. */
      firstStart: Effect.fnUntraced(function* (bot: string) {
        const time = (yield* firstStarts.get(NO_CHAT, bot)) ?? (yield* Clock.currentTimeMillis)
        return yield* Effect.as(firstStarts.set(NO_CHAT, bot, time), time)
      }),
      /** Stores a batch with its cursor, and returns the updates that were not seen before. */
      accept: (bot: string, { updates, cursor }: Batch) =>
        Effect.gen(function* () {
          const now = yield* Clock.currentTimeMillis
          const named = updates.map(({ id, incoming }): Update => ({ id: `${bot}:${id}`, incoming }))
          yield* cursors.set(NO_CHAT, bot, cursor)
          return yield* Effect.filter(named, ({ id, incoming }) =>
            rows(
              Schema.Unknown,
              sql`INSERT OR IGNORE INTO inbox (id, incoming, received_at) VALUES (${id}, ${encode(incoming)}, ${now}) RETURNING 1`,
            ).pipe(Effect.map((inserted) => inserted.length > 0)),
          )
        }).pipe(unflushed),
      /** Waits until all that was accepted is on the disk. */
      flush,
      pending: rows(Update, sql`SELECT id, incoming FROM inbox WHERE incoming IS NOT NULL ORDER BY seq`),
      /**
       * `once` makes an effect on the store and the end of these updates one step, so that it happens exactly once.
       * `also` is part of the step that ends them.
       */
      handling: (ids: ReadonlyArray<string>, also: Effect.Effect<unknown> = Effect.void) => {
        let isEnded = false
        const end = sql`UPDATE inbox SET incoming = NULL WHERE id IN ${sql.in(ids)} AND incoming IS NOT NULL RETURNING 1`
        const ending = Effect.zipRight(
          Effect.flatMap(rows(Schema.Unknown, end), (ended) => (ended.length > 0 ? also : Effect.void)),
          afterCommit(
            Effect.sync(() => {
              isEnded = true
            }),
          ),
        )
        const once = <A, E, R>(effect: Effect.Effect<A, E, R>) => transaction(Effect.zipLeft(effect, ending))
        return { once, /** Ends them, unless a step has. */ end: Effect.unless(once(Effect.void), () => isEnded) }
      },
    }
  }),
}) {}

export type Once = ReturnType<Inbox["handling"]>["once"]
