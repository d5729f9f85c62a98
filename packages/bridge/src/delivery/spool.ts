import { randomUUID } from "node:crypto"
import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import type { OutgoingFile } from "@untether/chat"
import { Configuration, statePath } from "@untether/config"
import { Effect, Stream } from "effect"
import { problem } from "../problem.ts"
import { Secrets } from "../secrets.ts"

/** Holds a private copy of each file on its way out, so that what was checked is what arrives, even after a crash. */
export class Spool extends Effect.Service<Spool>()("untether/Spool", {
  effect: Effect.gen(function* () {
    const fs = yield* FileSystem
    const { redact } = yield* Secrets
    const folder = statePath(yield* Configuration, "-outgoing")
    const discard = (path: string) => Effect.ignore(fs.remove(path))

    const bytes = <E, R>(name: string, source: Stream.Stream<Uint8Array, E, R>) =>
      Effect.gen(function* () {
        const path = join(folder, randomUUID())
        const unwritable = (error: Error) => problem(`\`${name}\` could not be made ready to send: ${error.message}`)
        yield* Effect.mapError(fs.makeDirectory(folder, { recursive: true, mode: 0o700 }), unwritable)
        const file = yield* Effect.mapError(fs.open(path, { flag: "wx", mode: 0o600 }), unwritable)
        const write = (chunk: Uint8Array) =>
          chunk.length > 0 ? Effect.mapError(file.writeAll(chunk), unwritable) : Effect.void
        // Its message is stored next, and outlasts a power cut.
        const flush = Effect.mapError(file.sync, unwritable)
        yield* Effect.onError(Effect.zipRight(Stream.runForEach(source, write), flush), () => discard(path))
        return { path, name } satisfies OutgoingFile
      }).pipe(Effect.scoped)

    return {
      bytes,
      text: (name: string, text: string) => bytes(name, Stream.encodeText(Stream.fromEffect(redact(text)))),
      discard,
      /** Removes what a crash left between spooling a file and storing its message. */
      keepOnly: (paths: ReadonlyArray<string>) =>
        Effect.flatMap(
          Effect.orElseSucceed(fs.readDirectory(folder), () => []),
          (names) =>
            Effect.forEach(
              names.map((name) => join(folder, name)).filter((path) => !paths.includes(path)),
              discard,
            ),
        ),
    }
  }),
}) {}
