import type { Confinement, EngineError, Host } from "@untether/core"
import type { Effect } from "effect"

/** One operating system's sandbox. It fails, with what to install, if the machine lacks a part. */
export type Backend = (env: Host["env"]) => Effect.Effect<
  {
    /** What to try if it does not start. */
    readonly advice: string
    /** Shell text that runs the words after it in the sandbox. It fails with the end of a sentence if none would hold. */
    readonly launcher: (confinement: Confinement) => Effect.Effect<string, string>
  },
  EngineError
>
