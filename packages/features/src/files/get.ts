import { type Origin, problem, Spool } from "@untether/bridge/api"
import { fileSize, rich, Transport } from "@untether/chat"
import type { Entry } from "@untether/machine"
import { Effect, Stream } from "effect"
import { type Destination, post } from "../destination.ts"
import type { Enclosure } from "./access.ts"

/** Copies a file, or a directory's archive, into the spool, and gives it a caption. */
export const pack = Effect.fnUntraced(function* ({ workspace, fence }: Enclosure, { path, name }: Entry) {
  const spool = yield* Spool
  const bytes = workspace.download({ ...fence, path, mostBytes: (yield* Transport).limits.uploadBytes })
  let size = 0
  const measured = Stream.map(bytes, (chunk) => {
    size += chunk.length
    return chunk
  })
  const file = yield* spool.bytes(name, measured)
  if (size > 0) return { file, body: rich(`📎 ${name} (${fileSize(size)})`) }
  yield* spool.discard(file.path)
  return yield* problem(`\`${path}\` is empty, and an empty file cannot be sent.`)
})

/** Always as a document, so that the bytes arrive as they are. */
export const sendPath = Effect.fnUntraced(function* (
  enclosure: Enclosure,
  path: string,
  destination: Destination,
  origin?: Origin,
) {
  const mostBytes = (yield* Transport).limits.uploadBytes
  const packed = yield* pack(
    enclosure,
    yield* enclosure.workspace.describeDownload({ ...enclosure.fence, path, mostBytes }),
  )
  yield* post(destination, { ...packed, origin })
})
