import type { Effect, Scope } from "effect"
import type { Command } from "../intake/command.ts"
import type { Services } from "../intake/services.ts"
import type { Hooks } from "../runs/hooks/extensions.ts"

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
