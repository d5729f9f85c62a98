import { openAsBlob } from "node:fs"
import { type OutgoingFile, Refused, type TransportError } from "@untether/chat"
import { Effect, Schema, Stream } from "effect"
import { BotApi } from "./bot-api.ts"
import { LIMITS } from "./content.ts"
import { asTransportError } from "./errors.ts"
import { patiently, request, tooSlow } from "./request.ts"

const tooBig = (direction: string, bytes: number) =>
  new Refused({ reason: "too-big", message: `Telegram lets a bot ${direction} files of up to ${bytes / 2 ** 20} MB.` })

/** A file whose bytes are read from the disk as they are sent. */
export const openUpload = ({ path, name }: OutgoingFile): Effect.Effect<File, Refused> =>
  Effect.tryPromise({
    try: async () => new File([await openAsBlob(path)], name),
    catch: () =>
      new Refused({ reason: "other", message: `\`${name}\` could not be read. Check that it is still there.` }),
  }).pipe(
    Effect.filterOrFail(
      (file) => file.size <= LIMITS.uploadBytes,
      () => tooBig("send", LIMITS.uploadBytes),
    ),
  )

const Located = Schema.Struct({ file_path: Schema.String })

export const download = (file: string): Stream.Stream<Uint8Array, TransportError, BotApi> =>
  Effect.all([BotApi, patiently(request("getFile", { file_id: file }, Located))]).pipe(
    Effect.map(([api, { file_path }]) => Stream.timeoutFail(api.file(file_path), tooSlow, "60 seconds")),
    Stream.unwrap,
    Stream.mapError(asTransportError),
    Stream.mapAccumEffect(0, (before, bytes) =>
      before + bytes.length > LIMITS.downloadBytes
        ? Effect.fail(tooBig("fetch", LIMITS.downloadBytes))
        : Effect.succeed([before + bytes.length, bytes] as const),
    ),
  )
