// The sandbox that untether puts around the commands of Claude Code, OpenCode and Pi. Codex has its own.
import {
  type Bounds,
  type Confinement,
  capture,
  confinementOf,
  type EngineError,
  engineError,
  type Host,
} from "@untether/core"
import { Effect, type Either } from "effect"
import { quote } from "shlex"
import { onceItWorks } from "../once.ts"
import type { Backend } from "./backend.ts"
import { bubblewrap } from "./bubblewrap.ts"
import { seatbelt } from "./seatbelt.ts"
import { makeTemporary } from "./temporary.ts"

export interface Sandbox {
  /** Fails, with what to install, unless a command starts inside. */
  readonly check: Effect.Effect<void, EngineError>
  /** Shell text that runs the words after it inside, as the disk now stands. Or why none would hold, as a sentence. */
  readonly launcher: (bounds: Bounds) => Effect.Effect<Either.Either<string, string>>
}

const BACKENDS: Partial<Record<NodeJS.Platform, Backend>> = { linux: bubblewrap, darwin: seatbelt }

export const makeSandbox = Effect.fnUntraced(function* (host: Host) {
  const temporary = yield* makeTemporary(host)

  const probe = Effect.gen(function* () {
    const backend = BACKENDS[process.platform]
    if (!backend) return yield* engineError("The sandbox runs only on Linux and macOS. Choose another level.")
    const { launcher, advice } = yield* backend(host.env)
    const failed = (why: string) => engineError(`The sandbox does not start on this machine: ${why}\n${advice}`)
    const { scratch } = yield* temporary
    const empty: Confinement = {
      project: scratch,
      home: "/",
      writable: [],
      hidden: [],
      readOnly: [],
      absent: [],
      pinned: [],
    }
    const start = yield* Effect.mapError(launcher(empty), failed)
    const { code, stderr } = yield* capture(host, { command: "/bin/sh", args: ["-c", `${start} true`], cwd: "/" })
    return code === 0 ? launcher : yield* failed(stderr.trim() || `it exited with code ${code}.`)
  })
  const working = yield* onceItWorks(probe)

  const launcher = Effect.fnUntraced(function* (bounds: Bounds) {
    const [launch, { folders, variables }] = yield* Effect.mapError(
      Effect.zip(working, temporary),
      ({ message }) => message,
    )
    const start = yield* Effect.flatten(confinementOf(bounds, folders)).pipe(
      Effect.flatMap(launch),
      Effect.mapError((why) => `No sandbox would hold here, so every command asks: ${why}.`),
    )
    // Named again, since the macOS profile comes with a temporary folder of its own.
    const assignments = Object.entries({ ...variables, TMPDIR: folders[0] ?? "/tmp" }).map((pair) =>
      quote(pair.join("=")),
    )
    return [start, "/usr/bin/env", ...assignments].join(" ")
  }, Effect.either)

  return { check: Effect.asVoid(working), launcher } satisfies Sandbox
})
