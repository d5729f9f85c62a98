import type { Download, Entry, WorkspaceError } from "@untether/machine"
import { Effect, Stream } from "effect"
import type { Admitted, Guard } from "./guard.ts"
import { entryAt, readFile, tooLarge } from "./read.ts"
import { zipDirectory } from "./zip.ts"

/** An entry under the name that it is sent by. */
export const sendable = Effect.fnUntraced(function* (admitted: Admitted, mostBytes: number) {
  const entry: Entry = yield* entryAt(admitted)
  if (entry.size > mostBytes) return yield* tooLarge(entry.path, mostBytes)
  return entry.kind === "file" ? entry : { ...entry, name: `${entry.name}.zip` }
})

export const describeDownload = Effect.fnUntraced(function* (guard: Guard, request: Download) {
  return yield* sendable(yield* guard.admit(request.path), request.mostBytes)
})

export const download = (guard: Guard, request: Download): Stream.Stream<Uint8Array, WorkspaceError> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const admitted = yield* guard.admit(request.path)
      return (yield* entryAt(admitted)).kind === "file"
        ? readFile(guard, request.path, request.mostBytes)
        : zipDirectory(guard, admitted, request.mostBytes)
    }),
  )
