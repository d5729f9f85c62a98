import { expect, it } from "@effect/vitest"
import { Effect, Exit } from "effect"
import { makeFork } from "../src/fork.ts"

it.effect("work ends with the scope, even if the fork was made where nothing can be interrupted", () =>
  Effect.gen(function* () {
    const { started } = yield* Effect.uninterruptible(makeFork()).pipe(
      Effect.map((fork) => ({ started: fork(Effect.never) })),
      Effect.scoped,
    )
    expect(Exit.isInterrupted(yield* started.await)).toBe(true)
  }),
)
