import {
  type Address,
  addressKey,
  type Content,
  type Piece,
  rich,
  Transport,
  type TransportError,
} from "@untether/chat"
import { Deferred, Effect, FiberSet, Schema } from "effect"
import { makeLanes } from "../lanes.ts"
import { LIMITS } from "../limits.ts"
import { collection } from "../store/collection.ts"
import { Database } from "../store/database.ts"
import { origins } from "../store/origins.ts"
import { PendingWrites } from "../store/pending-writes.ts"
import { fitted, OutgoingMessage } from "./outgoing.ts"
import { makeSender, type Sent, throughOutages } from "./sender.ts"
import { Spool } from "./spool.ts"

/** Waits until messages are done with, and gives the ids of the messages that arrived. */
export type Receipt = Effect.Effect<ReadonlyArray<string>>

/** `seq` is its row, unless it is ephemeral. */
interface Owed {
  readonly outgoing: OutgoingMessage
  readonly seq: number | undefined
}

const OutgoingJson = Schema.parseJson(OutgoingMessage)
const Stored = Schema.Struct({ seq: Schema.Number, outgoing: OutgoingJson })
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
    const send = yield* makeSender
    const tasks = yield* FiberSet.make()
    const fork = yield* FiberSet.runtime(tasks)()
    const lanes = yield* makeLanes

    /** A call that nothing waits for: retried through outages, given up when refused, and followed by `then`. */
    const background = (call: Effect.Effect<unknown, TransportError>, then: Effect.Effect<void> = Effect.void) =>
      afterCommit(
        Effect.sync(() => void fork(Effect.interruptible(Effect.zipRight(Effect.ignore(throughOutages(call)), then)))),
      )

    const remove = (chat: string, id: string) =>
      Effect.zipRight(stale.set(chat, id, null), background(transport.remove(chat, id), stale.remove(chat, id)))

    const forget = Effect.fnUntraced(function* ({ outgoing, seq }: Owed, sent?: Sent) {
      const record = Effect.gen(function* () {
        if (seq !== undefined) yield* run(sql`DELETE FROM deliveries WHERE seq = ${seq}`)
        if (!sent) return
        // What answers a message of a run's leads back to that run too.
        const answered = outgoing.origin || !outgoing.replyTo ? undefined : yield* told.get(sent.chat, outgoing.replyTo)
        const origin = outgoing.origin ?? (answered && { ...answered, about: undefined, cardId: undefined })
        if (origin) yield* Effect.forEach(sent.ids, (id) => told.set(sent.chat, id, origin))
        if (sent.replaces !== undefined) yield* remove(sent.chat, sent.replaces)
      })
      yield* Effect.catchAllDefect(transaction(record), (defect) =>
        Effect.all([
          Effect.logError(defect),
          pendingWrites.add(transaction(record)),
          sent?.replaces === undefined ? Effect.void : background(transport.remove(sent.chat, sent.replaces)),
        ]),
      )
      if (outgoing.file) yield* spool.discard(outgoing.file.path)
    })

    const sendAndForget = (owed: Owed) =>
      Effect.tap(send(owed.outgoing), (sent) => forget(owed, sent)).pipe(
        Effect.withSpan("delivery.send", { attributes: { ...owed.outgoing.to }, captureStackTrace: false }),
      )

    /** By address, what was refused because the bot is shut out. The next message there tries these first. */
    const held = new Map<string, Array<Owed>>()

    const hold = Effect.fnUntraced(function* (key: string, owed: Owed) {
      if (owed.seq === undefined) return yield* forget(owed)
      const all = [...(held.get(key) ?? []), owed]
      held.set(key, all.slice(-LIMITS.messagesHeld))
      for (const oldest of all.slice(0, -LIMITS.messagesHeld)) yield* forget(oldest)
    })

    const deliver = (key: string, owed: Owed) =>
      Effect.gen(function* () {
        for (const earlier = held.get(key) ?? []; earlier[0]; earlier.shift()) yield* sendAndForget(earlier[0])
        held.delete(key)
        return (yield* sendAndForget(owed)).ids
      }).pipe(
        Effect.catchTag("ShutOut", () => Effect.as(hold(key, owed), [])),
        Effect.catchAllDefect((defect) => Effect.as(Effect.logError(defect), [])),
      )

    const dispatch = Effect.fnUntraced(function* (owed: Owed) {
      const receipt = yield* Deferred.make<ReadonlyArray<string>>()
      const key = addressKey(owed.outgoing.to)
      yield* afterCommit(lanes.push(key, Effect.asVoid(Effect.intoDeferred(deliver(key, owed), receipt))))
      return Deferred.await(receipt)
    })

    const store = (outgoing: OutgoingMessage) =>
      outgoing.ephemeral
        ? Effect.succeed(undefined)
        : rows(
            Inserted,
            sql`INSERT INTO deliveries (message) VALUES (${Schema.encodeSync(OutgoingJson)(outgoing)}) RETURNING seq`,
          ).pipe(Effect.map(([inserted]) => inserted?.seq))

    /** Returns once they are stored. Inside a transaction, they are stored and sent only if it commits. */
    const post = (...messages: ReadonlyArray<OutgoingMessage>): Effect.Effect<Receipt> =>
      Effect.forEach(
        messages.flatMap((outgoing) => fitted(outgoing, transport.limits)),
        (outgoing) => Effect.flatMap(store(outgoing), (seq) => dispatch({ outgoing, seq })),
      ).pipe(
        transaction,
        Effect.map((receipts) => Effect.map(Effect.all(receipts), (ids) => ids.flat())),
      )

    const owed = yield* rows(Stored, sql`SELECT seq, message AS outgoing FROM deliveries ORDER BY seq`)
    yield* spool.keepOnly(owed.flatMap(({ outgoing }) => outgoing.file?.path ?? []))
    yield* Effect.forEach(owed, dispatch)
    yield* Effect.forEach(yield* stale.list(), ({ chat, key }) => remove(chat, key))

    return {
      post,
      say: (to: Address, body: Piece, rest: Partial<OutgoingMessage> = {}) => post({ to, body: rich(body), ...rest }),
      /** Deletes a message of ours, even if a restart comes between. */
      remove,
      /** Edits a message, after answers and ahead of progress, and then runs `after`. */
      revise: (chat: string, id: string, content: Content, after?: Effect.Effect<void>) =>
        background(transport.edit(chat, id, content, "feedback"), after),
      removeButtons: (chat: string, id: string, after?: Effect.Effect<void>) =>
        background(transport.removeButtons(chat, id), after),
      background,
      /** Waits until nothing is on its way. */
      flushed: Effect.zipRight(lanes.settled, FiberSet.awaitEmpty(tasks)),
    }
  }),
}) {}
