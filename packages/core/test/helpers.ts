import { mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Effect, Logger, LogLevel, Schedule, Schema } from "effect"
import { type Capabilities, type Driver, defineEngine, eventsOf, type Host, type Launch, Level } from "../src/index.ts"

export const events = eventsOf("test")
export const approval = { kind: "approval", tool: "Bash", access: "command", subject: "make" } as const

export const engineOf = (make: (host: Host) => Driver, capabilities: Partial<Capabilities> = {}) =>
  defineEngine({
    id: "test",
    title: "Test",
    capabilities: { levels: Level.literals, ...capabilities },
    options: Schema.Struct({ model: Schema.optional(Schema.String) }),
    make: (_options, host) => Effect.succeed(make(host)),
  })

export const node = (script: string): Launch => ({ command: process.execPath, args: ["-e", script], cwd: tmpdir() })

export const scratch = Effect.acquireRelease(
  Effect.sync(() => realpathSync(mkdtempSync(join(tmpdir(), "core-")))),
  (folder) => Effect.sync(() => rmSync(folder, { recursive: true })),
)

/** Lets other fibers run until the condition holds, without the clock. */
export const until = (condition: () => boolean) =>
  Effect.repeat(
    Effect.promise(() => new Promise(setImmediate)),
    { until: condition, schedule: Schedule.forever },
  )

/** Runs an effect, and returns its value with all that it logged. */
export const logged = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.suspend(() => {
    const logs: Array<Record<string, unknown>> = []
    const logger = Logger.make(({ logLevel, message, annotations }) => {
      logs.push({ level: logLevel.label, text: String(message), ...Object.fromEntries(annotations) })
    })
    return effect.pipe(
      Effect.map((value) => ({ value, logs })),
      Logger.withMinimumLogLevel(LogLevel.Debug),
      Effect.provide(Logger.replace(Logger.defaultLogger, logger)),
    )
  })
