import type { DriverSession, Engine } from "@untether/core"
import { Effect, Either } from "effect"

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
