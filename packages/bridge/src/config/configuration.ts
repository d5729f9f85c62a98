import { Context, Data, type Effect, type Stream } from "effect"
import type { Config } from "./config.ts"

export type ConfigChange = Data.TaggedEnum<{
  /** Keys are dotted, as in the file. */
  Applied: {
    readonly applied: ReadonlyArray<string>
    readonly awaitingRestart: ReadonlyArray<string>
    readonly warnings: ReadonlyArray<string>
  }
  Rejected: { readonly message: string }
}>
export const ConfigChange = Data.taggedEnum<ConfigChange>()

export class Configuration extends Context.Tag("untether/Configuration")<
  Configuration,
  {
    readonly path: string
    /** Where the state and the lock are kept. */
    readonly folder: string
    readonly current: Effect.Effect<Config>
    readonly warnings: Effect.Effect<ReadonlyArray<string>>
    readonly changes: Stream.Stream<ConfigChange>
  }
>() {}
