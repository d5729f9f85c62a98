import type { Effect, Scope } from "effect"
import type { Command } from "./commands/command.ts"
import type { Hooks } from "./extension.ts"
import type { Services } from "./services.ts"

/** A capability that plugs into the bridge. It is built once at start-up, and what it starts ends with the scope. */
export type Feature = Effect.Effect<
  Hooks & {
    readonly commands?: ReadonlyArray<Command>
    /** Runs in the background once the bridge is listening. No job may be submitted sooner. */
    readonly chore?: Effect.Effect<unknown, never, Services>
  },
  never,
  Services | Scope.Scope
>
