// Starts the command that leads to another machine, and takes it as far as a relay that is ready for calls.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import type { Readable } from "node:stream"
import type { Variables } from "@untether/core"
import { Deferred, type Duration, Effect, Either, Exit, Mailbox } from "effect"
import type { MachineAddress } from "../remote.ts"
import type { RelayOptions } from "../wire/relay-protocol.ts"
import { bootstrap } from "./bootstrap.ts"
import type { Bundle } from "./bundle.ts"
import { commandFor } from "./command.ts"
import { type CommandExit, ended, noAnswer, noNode, notStarted } from "./outage.ts"

const REACHED_WITHIN = "25 seconds"
/** Long enough to send the bundle over a poor link. */
const STEP_WITHIN = "2 minutes"
const LAST_WORDS_WITHIN = "1 second"
const KILL_AFTER_MILLIS = 10_000
const TEXT_KEPT = 4000

export interface DialOptions {
  readonly address: MachineAddress
  readonly bundle: Bundle
  readonly relay: Omit<RelayOptions, "marker">
  readonly env: Variables
  readonly ownConnection: boolean
}

/** Its group holds what it started to get there, such as a `ProxyCommand`. Workers have sessions of their own. */
const stop = (child: ChildProcessWithoutNullStreams) => {
  const signal = (name: NodeJS.Signals) => {
    const running = child.exitCode === null && child.signalCode === null
    Either.try(() => running && child.pid && process.kill(-child.pid, name))
  }
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy()
  signal("SIGTERM")
  child.unref()
  setTimeout(signal, KILL_AFTER_MILLIS, "SIGKILL").unref()
}

const start = ({ address, env, ownConnection }: DialOptions) =>
  Effect.acquireRelease(
    Effect.tryPromise({
      try: async () => {
        const [program = "", ...args] = commandFor(address, ownConnection)
        // With no terminal and no dialog, not even the ssh that reaches a jump host can prompt.
        const child = spawn(program, args, { env: { ...env, SSH_ASKPASS_REQUIRE: "never" }, cwd: "/", detached: true })
        await once(child, "spawn")
        child.stdin.on("error", () => {})
        return child
      },
      catch: (error) => notStarted(address, (error as NodeJS.ErrnoException).code ?? String(error)),
    }),
    (child) => Effect.sync(() => stop(child)),
  )

/** How it ended, once its output has. It may not have ended, or something that it started may hold its stderr. */
const watchExit = Effect.fnUntraced(function* (child: ChildProcessWithoutNullStreams) {
  const closed = yield* Deferred.make<void>()
  let stderr = ""
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-TEXT_KEPT)
  })
  child.once("close", () => Deferred.unsafeDone(closed, Exit.void))
  return Effect.map(
    Effect.timeoutOption(closed, LAST_WORDS_WITHIN),
    (): CommandExit => ({ code: child.exitCode, stderr }),
  )
})

/** What follows the marker on each line that has it. After `ready`, the output is left for the next reader. */
const readReports = Effect.fnUntraced(function* (output: Readable, marker: string) {
  const reports = yield* Mailbox.make<string>({ capacity: 8, strategy: "dropping" })
  let unfinished = ""
  const read = (bytes: Buffer) => {
    const lines = (unfinished + bytes.toString("latin1")).split("\n")
    unfinished = lines.pop()?.slice(-TEXT_KEPT) ?? ""
    for (const line of lines.filter((each) => each.startsWith(`${marker} `))) {
      const report = line.slice(marker.length).trim()
      if (report === "ready") output.off("data", read).pause()
      reports.unsafeOffer(report)
    }
  }
  output.on("data", read).once("close", () => reports.unsafeDone(Exit.void))
  return reports
})

/** The command ends with the scope. */
export const dial = Effect.fnUntraced(function* (options: DialOptions) {
  const { address, bundle } = options
  const marker = `untether-${randomBytes(8).toString("hex")}`
  const child = yield* start(options)
  const exit = yield* watchExit(child)
  const reports = yield* readReports(child.stdout, marker)
  const outage = (stage: Parameters<typeof ended>[2]) => Effect.flatMap(exit, (how) => ended(address, how, stage))
  const next = (stage: "dialled" | "reached", duration: Duration.DurationInput) =>
    reports.take.pipe(
      Effect.orElse(() => outage(stage)),
      Effect.timeoutFail({ duration, onTimeout: () => noAnswer(address) }),
    )

  child.stdin.write(bootstrap(bundle, { ...options.relay, marker }, address.node))
  yield* next("dialled", REACHED_WITHIN)
  let report = yield* next("reached", STEP_WITHIN)
  if (report === "send") {
    child.stdin.write(bundle.gzipped)
    report = yield* next("reached", STEP_WITHIN)
  }
  if (report !== "ready") return yield* noNode(address, report.slice("no-node".length).trim())
  return { input: child.stdout, output: child.stdin, lost: outage("up") }
})
