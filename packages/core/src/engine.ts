import { Data, Effect, Either, ParseResult, Schema, type Scope } from "effect"
import type { Child, Launch } from "./child.ts"
import type { Desk } from "./desk.ts"
import type { EngineEnvironment } from "./environment.ts"
import type { EngineError } from "./failure.ts"
import type { Permissions } from "./levels.ts"
import type { Capabilities, Facilities, Session, SessionOptions } from "./runner.ts"

/** An engine's side of a session. Only `run` is needed; without `reusable`, each turn gets a new one. */
export type DriverSession = Pick<Session<unknown>, "run"> & Partial<Session<unknown>>

/** An engine's side of a runner. `makeRunner` wraps it in the contract. */
export interface Driver extends Facilities {
  /** Gets as ready as it can while leaving no trace: a session may be opened ahead and never prompted. */
  readonly open: (options: SessionOptions) => Effect.Effect<DriverSession, EngineError, Scope.Scope>
}

interface Description {
  /** Matches `[a-z0-9_]{1,32}`. It is the engine's directive and the name of its config table. */
  readonly id: string
  readonly title: string
  /** The program that must be on PATH, if there is one. */
  readonly binary?: string
  /** The command that installs it. */
  readonly install?: string
  /** Shown beside its name, such as `deprecated`. */
  readonly label?: string
  readonly capabilities: Capabilities
  /** The command that continues a session in a terminal. The first group that `pattern` fills is the id. */
  readonly resume?: { readonly line: (sessionId: string) => string; readonly pattern: RegExp }
  readonly environment?: EngineEnvironment
  /** Its own names for permission levels, as found in older configs and state files. */
  readonly modes?: Readonly<Record<string, Permissions>>
  /** How it shares the sessions that are open in its terminal UI. */
  readonly desk?: Desk
  /** Loads the code that it would otherwise load on first use, before an upgrade can replace that. */
  readonly preload?: () => Promise<unknown>
}

/** The machine, as one engine sees it. */
export interface Host {
  /** The allow-listed environment that its processes start with. */
  readonly env: Readonly<Record<string, string>>
  readonly home: string
  /** The private files and folders, whose use must ask at every level. */
  readonly guarded: ReadonlyArray<string>
  /** Whoever drives the engine snapshots each turn for undo, so the engine need not. */
  readonly snapshotsTurns?: boolean | undefined
  /** The names of the credentials that its processes are not given. */
  readonly withheld?: Effect.Effect<ReadonlyArray<string>>
  /** What the `sandbox` level hides besides the usual credentials. */
  readonly hidden?: ReadonlyArray<string> | undefined
  /** The process, and all that it starts, ends with the scope. */
  readonly spawn: (launch: Launch) => Effect.Effect<Child, EngineError, Scope.Scope>
}

export interface EngineDefinition<Options, Table> extends Description {
  /** Its config table. */
  readonly options: Schema.Schema<Options, Table>
  /** Starts no process: that waits for the first use. */
  readonly make: (options: Options, host: Host) => Effect.Effect<Driver, never, Scope.Scope>
}

export class EngineMisconfigured extends Data.TaggedError("EngineMisconfigured")<{
  readonly engine: string
  readonly key: string
  readonly problem: string
}> {
  override get message() {
    return `${this.engine}.${this.key} is not valid: ${this.problem}. Correct it in the config file.`
  }
}

export interface Engine extends Description {
  readonly options: Schema.Schema.AnyNoContext
  readonly configure: (
    table: unknown,
  ) => Either.Either<(host: Host) => Effect.Effect<Driver, never, Scope.Scope>, EngineMisconfigured>
}

export const defineEngine = <Options, Table>({ make, ...rest }: EngineDefinition<Options, Table>): Engine => ({
  ...rest,
  configure: (table) =>
    Either.mapBoth(Schema.decodeUnknownEither(rest.options)(table), {
      onRight: (options) => (host: Host) => Effect.suspend(() => make(options, host)),
      onLeft: (error) => {
        const [issue] = ParseResult.ArrayFormatter.formatErrorSync(error)
        return new EngineMisconfigured({
          engine: rest.id,
          key: issue?.path.join(".") ?? "",
          // Without the value, which may be a secret.
          problem: issue?.message.replace(/, actual .*|\.$/s, "") ?? "",
        })
      },
    }),
})
