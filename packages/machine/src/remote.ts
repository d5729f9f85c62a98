import { Context, type Effect, type Scope, type Stream } from "effect"
import type { Machine } from "./machine.ts"

export type LinkState =
  /** The first attempt is under way. Later attempts leave the state `Away` until one succeeds. */
  | { readonly _tag: "Connecting" }
  | { readonly _tag: "Up"; readonly home: string; readonly hostname: string; readonly roundTripMs?: number }
  /** `since` is in epoch milliseconds. `why` gives the cause and its fix, for people. */
  | { readonly _tag: "Away"; readonly since: number; readonly why: string }

/**
 * Another machine. Its calls wait while the link is down and are repeated once it is back, and its streams go on from
 * where they were. A caller that must not wait looks at `state`, or races it. `Configure` and `Warm` never wait.
 */
export type RemoteMachine = Machine["Type"] & {
  readonly state: {
    readonly get: Effect.Effect<LinkState>
    /** The state now, and then each change. A slow reader gets only the latest. */
    readonly changes: Stream.Stream<LinkState>
  }
}

/** A `[machines.<name>]` table, which has either `ssh` or `exec`. */
export interface MachineAddress {
  readonly ssh?: string
  readonly exec?: ReadonlyArray<string>
  readonly node?: string
}

/** The way to other machines. */
export class Links extends Context.Tag("untether/Links")<
  Links,
  {
    /** Returns at once, and connects in the background. Closing the scope leaves the machine's turns running. */
    readonly open: (name: string, table: MachineAddress) => Effect.Effect<RemoteMachine, never, Scope.Scope>
  }
>() {}
