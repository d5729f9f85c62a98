import { Effect, Schema } from "effect"
import { collection, NO_CHAT } from "./collection.ts"
import { Database } from "./database.ts"

/** Message ids start again in the new chat, so these collections' keys would point at the wrong messages. */
const BY_MESSAGE_ID = ["origins", "heard", "asked", "stale-messages", "review-prompts", "review-rerun-offers"]

/** Groups that became supergroups, and so changed their id. */
export class Moves extends Effect.Service<Moves>()("untether/Moves", {
  effect: Effect.gen(function* () {
    const { sql, run, transaction, afterCommit } = yield* Database
    const records = yield* collection("moves", Schema.String)
    const known = new Map((yield* records.list()).map(({ key, value }) => [key, value]))
    const followers: Array<Effect.Effect<void>> = []
    return {
      /** Runs `follow` after each move from now on. */
      onMove: (follow: Effect.Effect<void>) => void followers.push(follow),
      /** The id that a chat has now. The config, and work stored earlier, may hold its old one. */
      current: (chat: string) => known.get(chat) ?? chat,
      move: (from: string, to: string) =>
        Effect.gen(function* () {
          yield* run(sql`DELETE FROM records WHERE chat = ${from} AND collection IN ${sql.in(BY_MESSAGE_ID)}`)
          for (const table of ["sessions", "records", "history"])
            yield* run(sql`UPDATE OR IGNORE ${sql(table)} SET chat = ${to} WHERE chat = ${from}`)
          yield* records.set(NO_CHAT, from, to)
          yield* afterCommit(Effect.sync(() => void known.set(from, to)))
          yield* afterCommit(Effect.all(followers, { discard: true }))
        }).pipe(transaction),
    }
  }),
}) {}
