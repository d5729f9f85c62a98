import { Effect, Stream } from "effect"
import { Delivery } from "../../delivery/delivery.ts"
import type { Parcel } from "../../delivery/parcel.ts"
import { Spool } from "../../delivery/spool.ts"
import { problem } from "../../problem.ts"
import type { Once } from "../../store/inbox.ts"
import { fileSize } from "../../text/format.ts"
import { rich } from "../../text/rich.ts"
import { Transport } from "../../transport/transport.ts"
import type { Fence } from "../../workspace/files/guard.ts"
import type { Entry } from "../../workspace/files/read.ts"
import { Workspace } from "../../workspace/workspace.ts"

/** Copies a file, or a directory's archive, into the spool, and gives it a caption. */
export const pack = Effect.fnUntraced(function* (fence: Fence, { path, name }: Entry) {
  const spool = yield* Spool
  const bytes = (yield* Workspace).download({ ...fence, path, mostBytes: (yield* Transport).limits.uploadBytes })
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
  fence: Fence,
  path: string,
  envelope: Pick<Parcel, "to" | "replyTo">,
  once: Once,
) {
  const mostBytes = (yield* Transport).limits.uploadBytes
  const packed = yield* pack(fence, yield* (yield* Workspace).describeDownload({ ...fence, path, mostBytes }))
  yield* once((yield* Delivery).post({ ...envelope, ...packed }))
})
