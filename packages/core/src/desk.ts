// How an engine shares the sessions that are open in its own terminal UI.
import type { Effect, Schema, Scope } from "effect"
import type { Request } from "./actions.ts"
import type { Variables } from "./environment.ts"
import type { RunEvent } from "./events.ts"
import type { EngineError } from "./failure.ts"
import type { Prompt, Reply } from "./runner.ts"

/** Where an engine keeps its own files. */
export interface DeskPlace {
  readonly env: Variables
  readonly home: string
}

/** How a plugin reaches the worker. */
export interface DeskAddress {
  readonly socket: string
  readonly node: string
}

export interface DeskPlugin {
  /** The file or folder that is all ours. */
  readonly root: string
  /** By absolute path. The first holds `deskStamp`. */
  readonly files: readonly [PluginFile, ...ReadonlyArray<PluginFile>]
}
type PluginFile = readonly [path: string, content: string]

export const DESK_STAMP = "Written by `untether desk install`, for the socket"

/** Marks a plugin as ours, and says which worker it reports to. */
export const deskStamp = ({ socket }: Pick<DeskAddress, "socket">): string => `${DESK_STAMP} ${JSON.stringify(socket)}.`

export interface Controls {
  /** Begins a turn, or with `steer` joins the one under way. */
  readonly send: (prompt: Prompt, steer: boolean) => Effect.Effect<void, EngineError>
  readonly interrupt: Effect.Effect<void>
}

/** A session that is open in a terminal. */
export interface Terminal {
  readonly sessionId: string
  readonly cwd: string
  readonly title?: string | undefined
  /** Nothing while it can only be watched. */
  readonly controls: () => Controls | undefined
}

/** Takes down what happens in a terminal. */
export interface Reporter {
  /** The text that begins the next turn, or that began this one. */
  readonly prompted: (text: string) => void
  /** The next turn is one that the engine begins by itself, as when work in the background ends. */
  readonly woken: () => void
  /** A `Started` during a turn is ignored, and so is any other event between turns. */
  readonly emit: (events: Iterable<RunEvent>) => void
  /** `send` gives false if the terminal had its answer already. */
  readonly ask: (id: string, request: Request, send: (reply: Reply) => Effect.Effect<boolean>) => Effect.Effect<void>
  /** The terminal no longer waits for this request. */
  readonly settled: (id: string) => void
  /**
   * It shows a dialog that only the terminal can answer or, with nothing, no longer does. The phone is told of one that
   * has waited, unless it is a `menu`, which the person opened.
   */
  readonly blocked: (what: string | undefined, menu?: boolean) => void
  /** The person is away, or was last at the phone. */
  readonly isAtPhone: () => boolean
}

export interface DeskHost extends DeskPlace {
  /** Makes a session known for the scope. */
  readonly attach: (terminal: Terminal) => Effect.Effect<Reporter, never, Scope.Scope>
  /** Serves `POST /<engine>/<name>` on the plugins' socket. The handler is interrupted if its caller goes. */
  readonly route: <A, I>(
    name: string,
    body: Schema.Schema<A, I>,
    handle: (body: A) => Effect.Effect<object>,
  ) => Effect.Effect<void, never, Scope.Scope>
  /** Keeps, for `doctor`, what the latest terminal could not do. With nothing, it could do everything. */
  readonly noteShortfall: (shortfall: string | undefined) => Effect.Effect<void>
  /** The command line of a process. */
  readonly commandOf: (pid: number) => Effect.Effect<string>
}

export interface Desk {
  readonly plugin: (place: DeskPlace, address: DeskAddress) => DeskPlugin
  /** Follows the engine's terminals until it is interrupted. */
  readonly serve: (host: DeskHost) => Effect.Effect<unknown, never, Scope.Scope>
  /**
   * Whether a terminal has a session open, with no plugin to say so. `processes` is for an engine that keeps no record,
   * and so is judged by what is running. It is left out by one that locks its sessions.
   */
  readonly isOpen?: "processes" | ((place: DeskPlace, sessionId: string) => Effect.Effect<boolean>)
}
