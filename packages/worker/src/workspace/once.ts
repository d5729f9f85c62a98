import { dropOldest, makeLocks } from "@untether/core"
import { Effect } from "effect"

/** A repeat follows its lost call within moments, so few answers need keeping. */
const REMEMBERED = 32

/**
 * For calls that change something: a repeat with the same id gives the first answer, and changes nothing more.
 * `prepare` only reads, and can be interrupted. The change that it gives is carried through even if its caller goes.
 */
export const makeOnce = <A>() => {
  const locks = makeLocks()
  const answers = new Map<string, A>()
  const remember = (id: string, answer: A) => {
    answers.set(id, answer)
    dropOldest(answers, REMEMBERED)
  }
  return <E>(id: string, prepare: Effect.Effect<Effect.Effect<A, E>, E>): Effect.Effect<A, E> =>
    Effect.suspend(() => {
      const known = answers.get(id)
      if (known !== undefined) return Effect.succeed(known)
      return Effect.flatMap(prepare, (change) =>
        Effect.uninterruptible(Effect.tap(change, (answer) => remember(id, answer))),
      )
    }).pipe(locks(id))
}
