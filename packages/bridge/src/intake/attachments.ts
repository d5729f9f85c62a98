import { type Attachment, fileSize, Transport } from "@untether/chat"
import type { Prompt } from "@untether/core"
import { Effect, Stream } from "effect"
import { LIMITS } from "../limits.ts"
import { problem } from "../problem.ts"

const READABLE = /^image\/(jpeg|png|gif|webp)$/

/** A photo, or a file in a format that models read. */
export const isImage = ({ kind, mimeType = "" }: Attachment): boolean =>
  kind === "photo" || (kind === "document" && READABLE.test(mimeType))

/** A command that sends a prompt passes on only pictures, so any other file would be left behind. */
export const refuseFiles = (attachments: ReadonlyArray<Attachment>) =>
  attachments.every(isImage)
    ? Effect.void
    : problem("Only pictures can go with this command. Send the file by itself, then reply to it with the command.")

/** An attachment's bytes, refused before or during the download if there are more than `most`. */
export const download = (attachment: Attachment, most: number) =>
  Stream.unwrap(
    Effect.map(Transport, (transport) => {
      const limit = Math.min(most, transport.limits.downloadBytes)
      const name = attachment.name ? `\`${attachment.name}\`` : `That ${attachment.kind}`
      const tooBig = problem(`${name} is over the limit of ${fileSize(limit)}. Send a smaller one.`)
      if ((attachment.size ?? 0) > limit) return Stream.fail(tooBig)
      return transport.download(attachment.file).pipe(
        Stream.mapError((error) => problem(`${name} could not be downloaded: ${error.message} Send it again.`)),
        Stream.mapAccumEffect(0, (size, chunk) =>
          size + chunk.length > limit ? Effect.fail(tooBig) : Effect.succeed([size + chunk.length, chunk] as const),
        ),
      )
    }),
  )

export const downloadWhole = (attachment: Attachment, most: number) =>
  Effect.map(Stream.runCollect(download(attachment, most)), (chunks) => Buffer.concat([...chunks]))

export const downloadImages = (attachments: ReadonlyArray<Attachment>) =>
  Effect.forEach(
    attachments.filter(isImage),
    (attachment) =>
      Effect.map(downloadWhole(attachment, LIMITS.imageBytes), (bytes): NonNullable<Prompt["images"]>[number] => ({
        mimeType: attachment.mimeType ?? "image/jpeg",
        data: bytes.toString("base64"),
      })),
    { concurrency: 4 },
  )
