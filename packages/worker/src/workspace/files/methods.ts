import { isInside, realLocation } from "@untether/core"
import type { Fence, FILE_CALLS, Methods, OutboxContents } from "@untether/machine"
import { Clock, Effect, Stream } from "effect"
import { makeOnce } from "../once.ts"
import { browse } from "./browse.ts"
import { type Guard, makeGuard } from "./guard.ts"
import { clearOutbox, hideOutbox, surveyOutbox } from "./outbox.ts"
import { describeDownload, download } from "./send.ts"
import { makeUploads } from "./uploads.ts"

export const fileMethods = Effect.fnUntraced(function* (privatePaths: Effect.Effect<ReadonlyArray<string>>) {
  const uploads = yield* makeUploads
  const once = makeOnce<OutboxContents>()
  const guardOf = (fence: Fence) => Effect.flatMap(privatePaths, (paths) => makeGuard(fence, paths))
  const guarded =
    <Request extends Fence, A, E>(use: (guard: Guard, request: Request) => Effect.Effect<A, E>) =>
    (request: Request) =>
      Effect.flatMap(guardOf(request), (guard) => use(guard, request))

  const methods: Methods<(typeof FILE_CALLS)[number]> = {
    CheckFence: (fence) => Effect.asVoid(guardOf(fence)),
    LeadsInto: ({ folder, path }) => Effect.zipWith(realLocation(folder), realLocation(path), isInside),
    Browse: guarded(browse),
    DescribeDownload: guarded(describeDownload),
    Download: (request) => Stream.unwrap(Effect.map(guardOf(request), (guard) => download(guard, request))),
    OpenUpload: guarded((guard, upload) => uploads.open(upload.uploadId, guard, upload)),
    WriteUpload: ({ uploadId, offset, bytes }) => uploads.write(uploadId, offset, bytes),
    CommitUpload: ({ uploadId }) => uploads.commit(uploadId),
    AbortUpload: ({ uploadId }) => uploads.abort(uploadId),
    Now: () => Clock.currentTimeMillis,
    CollectOutbox: (request) => once(request.callId, guarded(surveyOutbox)(request)),
    ClearOutbox: guarded(clearOutbox),
    HideOutbox: guarded(hideOutbox),
  }
  return methods
})
