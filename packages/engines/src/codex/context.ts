import type { EngineError, Host } from "@untether/core"
import type { Effect } from "effect"
import type { Temporary } from "../sandbox/temporary.ts"
import type { UserConfig } from "./config.ts"
import type { Server } from "./server.ts"

/** What the threads of one server share. */
export interface ThreadContext {
  readonly server: Server
  readonly host: Host
  /** What the server was started with. */
  readonly args: ReadonlyArray<string>
  readonly temporary: Effect.Effect<Temporary, EngineError>
  readonly userConfig: (cwd: string) => Effect.Effect<UserConfig, EngineError>
}
