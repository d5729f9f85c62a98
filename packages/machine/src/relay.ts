/**
 * `@untether/machine/relay`: the far end of a link. It is that machine's client for its workers, and serves the bridge
 * on its own input and output. So finding the worker that holds a turn costs the bridge no round trip.
 */
import { homedir, hostname } from "node:os"
import { join } from "node:path"
import type { Readable, Writable } from "node:stream"
import { lockFile } from "@untether/core"
import { Effect } from "effect"
import { killHolder } from "./client/remains.ts"
import { type ClientOptions, makeClient } from "./client.ts"
import type { MachineConfig } from "./link.ts"
import { servingPipe } from "./wire/pipe.ts"
import { PROTOCOL } from "./wire/protocol.ts"
import { BEAT_MILLIS, RelayOptions, RelayRpcs } from "./wire/relay-protocol.ts"
import { serveCalls } from "./wire/rpc.ts"

export { RelayOptions }

/** Far longer than the bridge waits. This only clears away a relay whose bridge never comes back. */
const SILENT_BEATS = 24

/** After a silent loss the last relay still runs, and the two would take the workers from each other for ever. */
const replaceLastRelay = Effect.fnUntraced(function* (path: string) {
  for (;;) {
    const lock = yield* lockFile(path)
    if (lock) return yield* Effect.promise(() => lock.truncate().then(() => lock.writeFile(String(process.pid))))
    yield* killHolder(path)
    yield* Effect.sleep("25 millis")
  }
})

export interface ServeRelayOptions extends ClientOptions, Pick<RelayOptions, "marker" | "temporary"> {
  readonly input: Readable
  readonly output: Writable
  /** This machine's own, which the bridge cannot know. */
  readonly privatePaths: ReadonlyArray<string>
}

/** Serves until the link closes or falls silent. */
export const serveRelay = Effect.fnUntraced(function* (options: ServeRelayOptions) {
  const { folder, build, input, output, marker } = options
  yield* folder.secret
  yield* replaceLastRelay(join(folder.path, "relay.pid"))
  const { machine, shutDown } = yield* makeClient(options)
  if (options.temporary) yield* Effect.addFinalizer(() => shutDown)

  const { outlivesBridge: _, ...methods } = machine
  const pipe = yield* servingPipe(input, output)
  output.write(`\n${marker} ready\n`)
  const serving = serveCalls(pipe, RelayRpcs, {
    ...methods,
    // The bridge's private paths stay, since `exec` may lead to a place that shares its disk.
    Configure: ({ stateFolder: _, privatePaths, ...config }: MachineConfig) =>
      machine.Configure({ ...config, privatePaths: [...new Set([...privatePaths, ...options.privatePaths])] }),
    Welcome: () => Effect.sync(() => ({ protocol: PROTOCOL, build, home: homedir(), hostname: hostname() || "?" })),
    Ping: () => Effect.void,
  })
  const silent = Effect.gen(function* () {
    for (let beats = 0; beats < SILENT_BEATS; beats = pipe.heard() ? 0 : beats + 1) yield* Effect.sleep(BEAT_MILLIS)
  })
  yield* Effect.raceFirst(serving, silent)
}, Effect.scoped)
