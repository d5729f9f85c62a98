import { Deferred, Effect, FiberSet, Schema } from "effect"
import { makeLanes } from "../lanes.ts"
import { LIMITS } from "../limits.ts"
import { addressKey } from "../routing/place.ts"
import { collection } from "../store/collection.ts"
import { Database } from "../store/database.ts"
import { origins } from "../store/origins.ts"
import { PendingWrites } from "../store/pending-writes.ts"
import { type Piece, rich } from "../text/rich.ts"
import type { Address } from "../transport/incoming.ts"
import { type Content, Transport, type TransportError } from "../transport/transport.ts"
import { type Arrival, makeCourier, throughOutages } from "./courier.ts"
import { fitted, Parcel } from "./parcel.ts"
import { Spool } from "./spool.ts"

/** Waits until parcels are done with, and gives the ids of the messages that arrived. */
export type Receipt = Effect.Effect<ReadonlyArray<string>>

/** `seq` is its row, unless it is fleeting. */
interface Owed {
  readonly parcel: Parcel
  readonly seq: number | undefined
}

const ParcelJson = Schema.parseJson(Parcel)
const Stored = Schema.Struct({ seq: Schema.Number, parcel: ParcelJson })
const Inserted = Schema.Struct({ seq: Schema.Number })

/**
 * What must arrive: stored before it is sent, sent in order within a chat or topic, retried until the transport has
 * it, and only then forgotten. Where a send may or may not have arrived, it is repeated.
 */
export class Delivery extends Effect.Service<Delivery>()("untether/Delivery", {
  scoped: Effect.gen(function* () {
    const { sql, run, rows, transaction, afterCommit } = yield* Database
    const transport = yield* Transport
    const spool = yield* Spool
    const pendingWrites = yield* PendingWrites
    const told = yield* origins
    const stale = yield* collection("stale-messages", Schema.Null)
    const carry = yield* makeCourier
    const errands = yield* FiberSet.make()
    const fork = yield* FiberSet.runtime(errands)()
    const lanes = yield* makeLanes

    /** A call that nothing waits for: retried through outages, given up when refused, and followed by `then`. */
    const errand = (call: Effect.Effect<unknown, TransportError>, then: Effect.Effect<void> = Effect.void) =>
      afterCommit(
        Effect.sync(() => void fork(Effect.interruptible(Effect.zipRight(Effect.ignore(throughOutages(call)), then)))),
      )

    const remove = (chat: string, id: string) =>
      Effect.zipRight(stale.set(chat, id, null), errand(transport.remove(chat, id), stale.remove(chat, id)))

    const forget = Effect.fnUntraced(function* ({ parcel, seq }: Owed, arrival?: Arrival) {
      const record = Effect.gen(function* () {
        if (seq !== undefined) yield* run(sql`DELETE FROM deliveries WHERE seq = ${seq}`)
        if (!arrival) return
        const { origin } = parcel
        if (origin) yield* Effect.forEach(arrival.ids, (id) => told.set(arrival.chat, id, origin))
        if (arrival.replaces !== undefined) yield* remove(arrival.chat, arrival.replaces)
      })
      yield* Effect.catchAllDefect(transaction(record), (defect) =>
        Effect.all([
          Effect.logError(defect),
          pendingWrites.add(transaction(record)),
          arrival?.replaces === undefined ? Effect.void : errand(transport.remove(arrival.chat, arrival.replaces)),
        ]),
      )
      if (parcel.file) yield* spool.discard(parcel.file.path)
    })

    const hand = (owed: Owed) => Effect.tap(carry(owed.parcel), (arrival) => forget(owed, arrival))

    /** By address, what was refused because the bot is shut out. The next parcel there tries these first. */
    const held = new Map<string, Array<Owed>>()

    const hold = Effect.fnUntraced(function* (key: string, owed: Owed) {
      if (owed.seq === undefined) return yield* forget(owed)
      const all = [...(held.get(key) ?? []), owed]
      held.set(key, all.slice(-LIMITS.messagesHeld))
      for (const oldest of all.slice(0, -LIMITS.messagesHeld)) yield* forget(oldest)
    })

    const deliver = (key: string, owed: Owed) =>
      Effect.gen(function* () {
        for (const earlier = held.get(key) ?? []; earlier[0]; earlier.shift()) yield* hand(earlier[0])
        held.delete(key)
        return (yield* hand(owed)).ids
      }).pipe(
        Effect.catchTag("ShutOut", () => Effect.as(hold(key, owed), [])),
        Effect.catchAllDefect((defect) => Effect.as(Effect.logError(defect), [])),
      )

    const dispatch = Effect.fnUntraced(function* (owed: Owed) {
      const receipt = yield* Deferred.make<ReadonlyArray<string>>()
      const key = addressKey(owed.parcel.to)
      yield* afterCommit(lanes.push(key, Effect.asVoid(Effect.intoDeferred(deliver(key, owed), receipt))))
      return Deferred.await(receipt)
    })

    const store = (parcel: Parcel) =>
      parcel.fleeting
        ? Effect.succeed(undefined)
        : rows(
            Inserted,
            sql`INSERT INTO deliveries (parcel) VALUES (${Schema.encodeSync(ParcelJson)(parcel)}) RETURNING seq`,
          ).pipe(Effect.map(([inserted]) => inserted?.seq))

    /** Returns once they are stored. Inside a transaction, they are stored and sent only if it commits. */
    const post = (...parcels: ReadonlyArray<Parcel>): Effect.Effect<Receipt> =>
      Effect.forEach(
        parcels.flatMap((parcel) => fitted(parcel, transport.limits)),
        (parcel) => Effect.flatMap(store(parcel), (seq) => dispatch({ parcel, seq })),
      ).pipe(
        transaction,
        Effect.map((receipts) => Effect.map(Effect.all(receipts), (ids) => ids.flat())),
      )

    const owed = yield* rows(Stored, sql`SELECT seq, parcel FROM deliveries ORDER BY seq`)
    yield* spool.keepOnly(owed.flatMap(({ parcel }) => parcel.file?.path ?? []))
    yield* Effect.forEach(owed, dispatch)
    yield* Effect.forEach(yield* stale.list(), ({ chat, key }) => remove(chat, key))

    return {
      post,
      say: (to: Address, body: Piece, rest: Partial<Parcel> = {}) => post({ to, body: rich(body), ...rest }),
      /** Deletes a message of ours, even if a restart comes between. */
      remove,
      /** Edits a message once nothing more urgent needs the chat, and then runs `after`. */
      revise: (chat: string, id: string, content: Content, after?: Effect.Effect<void>) =>
        errand(transport.edit(chat, id, content, "progress"), after),
      removeButtons: (chat: string, id: string, after?: Effect.Effect<void>) =>
        errand(transport.removeButtons(chat, id), after),
      errand,
      /** Waits until nothing is on its way. */
      flushed: Effect.zipRight(lanes.settled, FiberSet.awaitEmpty(errands)),
    }
  }),
}) {}
