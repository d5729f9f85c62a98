import type { DriverSession, Engine } from "@untether/core"
import { Effect, Either, Fiber, TestClock } from "effect"

/** Lets time pass until the effect is done. */
export const inTime = Effect.fnUntraced(function* <A>(effect: Effect.Effect<A>) {
  const waiting = yield* Effect.fork(effect)
  while (!waiting.unsafePoll()) yield* TestClock.adjust("5 seconds")
  return yield* Fiber.join(waiting)
})

/** The same engine, with these parts of each session replaced. */
export const withSessions = (
  engine: Engine,
  replace: (session: DriverSession) => Effect.Effect<Partial<DriverSession>>,
): Engine => ({
  ...engine,
  configure: (table) =>
    Either.map(
      engine.configure(table),
      (make) => (host) =>
        Effect.map(make(host), (driver) => ({
          ...driver,
          open: (options) =>
            Effect.flatMap(driver.open(options), (own) => Effect.map(replace(own), (parts) => ({ ...own, ...parts }))),
        })),
    ),
})
