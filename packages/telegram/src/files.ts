import { openAsBlob } from "node:fs"
import { type OutgoingFile, Refused, type TransportError } from "@untether/chat"
import { Effect, Schema, Stream } from "effect"
import { BotApi } from "./bot-api.ts"
import { limitsOf } from "./content.ts"
import { asTransportError } from "./errors.ts"
import { patiently, request, tooSlow } from "./request.ts"

const tooBig = (direction: string, bytes: number) =>
  new Refused({ reason: "too-big", message: `Telegram lets a bot ${direction} files of up to ${bytes / 2 ** 20} MB.` })

/** A file whose bytes are read from the disk as they are sent. */
export const openUpload = Effect.fnUntraced(function* ({ path, name }: OutgoingFile) {
  const { uploadBytes } = limitsOf(yield* BotApi)
  const file = yield* Effect.tryPromise({
    try: async () => new File([await openAsBlob(path)], name),
    catch: () =>
      new Refused({ reason: "other", message: `\`${name}\` could not be read. Check that it is still there.` }),
  })
  return file.size <= uploadBytes ? file : yield* tooBig("send", uploadBytes)
})

const Located = Schema.Struct({ file_path: Schema.String })

export const download = (file: string): Stream.Stream<Uint8Array, TransportError, BotApi> =>
  Effect.gen(function* () {
    const api = yield* BotApi
    const { downloadBytes } = limitsOf(api)
    const { file_path } = yield* Effect.mapError(
      patiently(request("getFile", { file_id: file }, Located)),
      asTransportError,
    )
    return Stream.timeoutFail(api.file(file_path), tooSlow, "60 seconds").pipe(
      Stream.mapError(asTransportError),
      Stream.mapAccumEffect(0, (before, bytes) =>
        before + bytes.length > downloadBytes
          ? Effect.fail(tooBig("fetch", downloadBytes))
          : Effect.succeed([before + bytes.length, bytes] as const),
      ),
    )
  }).pipe(Stream.unwrap)
