export const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const

export interface Output {
  readonly write: (text: string) => unknown
  readonly isTTY?: boolean
}

/** All that the CLI takes from its process. Tests pass their own. */
export interface Machine {
  readonly version: string
  readonly env: Readonly<Record<string, string | undefined>>
  readonly cwd: string
  readonly platform: NodeJS.Platform
  readonly pid: number
  readonly ppid: number
  readonly node: string
  /** This program as it was started, with links not followed, so that it leads to whatever is installed later. */
  readonly script: string
  /** Both input and output are a terminal. */
  readonly terminal: boolean
  readonly stdout: Output
  readonly stderr: Output
  /** What is piped in, as it comes. A terminal gives nothing. */
  readonly input: () => AsyncIterable<Uint8Array> | Iterable<Uint8Array>
  /** Runs this program again, to its end or until the signal. `failure` says how it ended, unless it was with 0. */
  readonly runSelf: (
    args: ReadonlyArray<string>,
    signal: AbortSignal,
  ) => Promise<{ readonly stdout: string; readonly stderr: string; readonly failure: string | undefined }>
  /** Starts this program again, to outlive this process, with its output in `log`. Gives how it ended, if it does. */
  readonly startSelf: (
    args: ReadonlyArray<string>,
    how: {
      readonly env: Machine["env"]
      readonly cwd: string
      readonly log: string
      /** The command that it is started through, which may be empty. */
      readonly through: ReadonlyArray<string>
    },
  ) => Promise<string>
  readonly onSignal: (listener: () => void) => void
  readonly onStrayError: (listener: (error: unknown) => void) => void
}

/** An exit code, or the arguments to start again with. */
export type Outcome = number | { readonly restartWith: ReadonlyArray<string> }
