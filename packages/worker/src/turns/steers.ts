import type { Prompt } from "@untether/core"
import type { SteerOutcome } from "@untether/machine"
import { Effect, Fiber } from "effect"
import { mayBeCommand } from "./start.ts"
import type { Turn } from "./turn.ts"

const CONFIRMED_WITHIN = "10 seconds"

const steer = Effect.fnUntraced(function* (turn: Turn, prompt: Prompt): Effect.fn.Return<SteerOutcome> {
  // An engine can be steered only once it has begun the turn.
  const { session, stopping } = yield* turn.status.until((status) => (status.begun || status.ended) && status)
  if (!session || stopping) return "refused"
  if (turn.hold && mayBeCommand(prompt) && ((yield* turn.hold) !== undefined || turn.status.value.ended))
    return "refused"
  const givenUp = Effect.zipRight(
    turn.status.until(({ ended }) => ended),
    Effect.sleep(CONFIRMED_WITHIN),
  )
  return yield* Effect.raceFirst(
    Effect.map(session.steer(prompt), (taken) => (taken ? "taken" : "refused")),
    Effect.as(givenUp, "unconfirmed" as const),
  )
})

/** The prompts that were put into running turns. Each is tried once, however often it is asked for. */
export const makeSteers = (background: <A>(work: Effect.Effect<A>) => Fiber.RuntimeFiber<A>) => {
  const steers = new Map<string, { readonly turnId: string; readonly attempt: Fiber.RuntimeFiber<SteerOutcome> }>()
  const begin = (steerId: string, turnId: string, work: Effect.Effect<SteerOutcome>) => {
    const entry = steers.get(steerId) ?? { turnId, attempt: background(work) }
    steers.set(steerId, entry)
    return Fiber.join(entry.attempt)
  }
  const soFar = (attempt: Fiber.RuntimeFiber<SteerOutcome>): SteerOutcome => {
    const exit = attempt.unsafePoll()
    return exit?._tag === "Success" ? exit.value : "unconfirmed"
  }
  return {
    outcome: (steerId: string) => {
      const known = steers.get(steerId)
      return known && Fiber.join(known.attempt)
    },
    attempt: (steerId: string, turn: Turn, prompt: Prompt) => begin(steerId, turn.id, steer(turn, prompt)),
    forget: (steerId: string) => steers.delete(steerId),
    /** The outcomes of those that were aimed at a turn, by their ids. */
    into: (turnId: string) =>
      Object.fromEntries(
        [...steers].filter(([, each]) => each.turnId === turnId).map(([id, { attempt }]) => [id, soFar(attempt)]),
      ),
    restore: (turnId: string, outcomes: Readonly<Record<string, SteerOutcome>>) => {
      for (const [id, outcome] of Object.entries(outcomes)) begin(id, turnId, Effect.succeed(outcome))
    },
  }
}
