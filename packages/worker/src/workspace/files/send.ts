import { Effect, Schema, Stream } from "effect"
import type { WorkspaceError } from "../error.ts"
import { type Admitted, Fenced, makeGuard } from "./guard.ts"
import { type Entry, entryAt, readFile, tooLarge } from "./read.ts"
import { zipDirectory } from "./zip.ts"

export const Download = Schema.Struct({ ...Fenced.fields, mostBytes: Schema.Number })
export type Download = typeof Download.Type

/** An entry under the name that it is sent by. */
export const sendable = Effect.fnUntraced(function* (admitted: Admitted, mostBytes: number) {
  const entry: Entry = yield* entryAt(admitted)
  if (entry.size > mostBytes) return yield* tooLarge(entry.path, mostBytes)
  return entry.kind === "file" ? entry : { ...entry, name: `${entry.name}.zip` }
})

export const describeDownload = Effect.fnUntraced(function* (request: Download) {
  const guard = yield* makeGuard(request)
  return yield* sendable(yield* guard.admit(request.path), request.mostBytes)
})

export const download = (request: Download): Stream.Stream<Uint8Array, WorkspaceError> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const guard = yield* makeGuard(request)
      const admitted = yield* guard.admit(request.path)
      return (yield* entryAt(admitted)).kind === "file"
        ? readFile(guard, request.path, request.mostBytes)
        : zipDirectory(guard, admitted, request.mostBytes)
    }),
  )
