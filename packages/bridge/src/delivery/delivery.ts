import { Deferred, Effect, FiberSet, Schema } from "effect"
import { makeLanes } from "../lanes.ts"
import { addressKey } from "../routing/place.ts"
import { collection } from "../store/collection.ts"
import { Database } from "../store/database.ts"
import { origins } from "../store/origins.ts"
import { type Piece, rich } from "../text/rich.ts"
import type { Address } from "../transport/incoming.ts"
import { type Content, Transport, type TransportError } from "../transport/transport.ts"
import { makeCourier, throughOutages } from "./courier.ts"
import { fitted, Parcel } from "./parcel.ts"
import { Spool } from "./spool.ts"

/** Waits until parcels are done with, and gives the ids of the messages that arrived. */
export type Receipt = Effect.Effect<ReadonlyArray<string>>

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

    const deliver = Effect.fnUntraced(function* (parcel: Parcel, seq: number | undefined) {
      const arrival = yield* carry(parcel)
      const forget = Effect.gen(function* () {
        if (seq !== undefined) yield* run(sql`DELETE FROM deliveries WHERE seq = ${seq}`)
        if (arrival && parcel.origin) yield* told.set(arrival.chat, arrival.id, parcel.origin)
        if (arrival?.replaces !== undefined) yield* remove(arrival.chat, arrival.replaces)
      })
      yield* Effect.catchAllDefect(transaction(forget), Effect.logError)
      if (parcel.file) yield* spool.discard(parcel.file.path)
      return arrival ? [arrival.id] : []
    })

    const dispatch = Effect.fnUntraced(function* (parcel: Parcel, seq: number | undefined) {
      const receipt = yield* Deferred.make<ReadonlyArray<string>>()
      const task = Effect.intoDeferred(
        Effect.catchAllDefect(deliver(parcel, seq), (defect) => Effect.as(Effect.logError(defect), [])),
        receipt,
      )
      yield* afterCommit(lanes.push(addressKey(parcel.to), Effect.asVoid(task)))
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
        (parcel) => Effect.flatMap(store(parcel), (seq) => dispatch(parcel, seq)),
      ).pipe(
        transaction,
        Effect.map((receipts) => Effect.map(Effect.all(receipts), (ids) => ids.flat())),
      )

    const owed = yield* rows(Stored, sql`SELECT seq, parcel FROM deliveries ORDER BY seq`)
    yield* spool.keepOnly(owed.flatMap(({ parcel }) => parcel.file?.path ?? []))
    yield* Effect.forEach(owed, ({ parcel, seq }) => dispatch(parcel, seq))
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
