import { type Identity, Transport } from "@untether/chat"
import type { Engine } from "@untether/core"
import { Context, type Duration, Effect, Layer } from "effect"
import type { Problem } from "./problem.ts"

/** What the program that starts the bridge decides, rather than the config file. */
export class Setup extends Context.Tag("untether/Setup")<
  Setup,
  {
    readonly version: string
    readonly engines: ReadonlyArray<Engine>
    /** Makes the engine for an `acp = [...]` table. */
    readonly acp?: ((id: string, command: ReadonlyArray<string>) => Engine) | undefined
    /** Where a run happens when no project applies. */
    readonly directory: string
    /** The variables that engines' environments are chosen from. */
    readonly env: Readonly<Record<string, string | undefined>>
    /** False turns the progress message into the answer, which then does not notify. */
    readonly finalNotify: boolean
    /** Fails if the bridge would not come back from `/restart`, which is then refused. */
    readonly tryRestart?: Effect.Effect<void, Problem> | undefined
    /** How long runs get to finish at a stop, where a supervisor would not wait for the usual time. */
    readonly drainAtStop?: Duration.Duration | undefined
    /** Another program owns the process, so it is not ours to restart. */
    readonly embedded?: boolean | undefined
  }
>() {}

/** Who we are on the transport. Building it waits until the transport is reachable. */
export class Bot extends Context.Tag("untether/Bot")<Bot, Identity>() {
  static readonly Default = Layer.effect(
    Bot,
    Effect.flatMap(Transport, (transport) => transport.connect),
  )
}
