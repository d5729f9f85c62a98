/** What a process's input or output is connected to. */
export interface Endpoint {
  /** A `channel` is a pipe or a socket. */
  readonly kind: "file" | "channel" | "terminal" | "none"
  /** A file's path. Both ends of a pipe have the same name. */
  readonly name: string
}

/** Linux counts in ticks, and `ps` in whole seconds. */
export const START_ROUNDING_MS = process.platform === "linux" ? 30 : 1000

export interface ProcessFacts {
  readonly pid: number
  /** When it started, in the system's own units. With the pid, it names one process for good. */
  readonly started: number
  /** The same in epoch milliseconds, to within `START_ROUNDING_MS`. */
  readonly startedAt: number
  readonly parent: number
  readonly group: number
  readonly cpuMs: number
  readonly command: string
  readonly cwd: string
  readonly stdin: Endpoint
  readonly stdout: Endpoint
  readonly stderr: Endpoint
  /** It has a TCP connection open. */
  readonly connected: boolean
  /** The TCP ports that it listens on. */
  readonly ports: ReadonlyArray<number>
  /** It has a network of its own, as in a sandbox. */
  readonly isolated: boolean
}

export type Lineage = Pick<ProcessFacts, "pid" | "started" | "parent">

/** A way to look at processes. Those that have ended are left out. */
export interface Inspector {
  /** Of these processes, or of all. */
  readonly lineages: (pids?: ReadonlyArray<number>) => Promise<ReadonlyArray<Lineage>>
  /** Of all. */
  readonly commands: () => Promise<ReadonlyArray<Pick<ProcessFacts, "pid" | "command">>>
  readonly inspect: (pids: ReadonlyArray<number>) => Promise<ReadonlyArray<ProcessFacts>>
  /** A path that opens a process's output, which is a file. */
  readonly outputPath: (process: ProcessFacts, output: "stdout" | "stderr") => string
}

export const identityOf = ({ pid, started }: Lineage): string => `${pid}-${started}`
