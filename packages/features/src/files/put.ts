import { download } from "@untether/bridge/api"
import { type Attachment, code, fileSize, inline, lines, type RichText, sentence, Transport } from "@untether/chat"
import type { Entry } from "@untether/machine"
import { Effect } from "effect"
import { fileSettings, type Site } from "./access.ts"

interface Uploads {
  readonly saved: ReadonlyArray<Entry>
  /** Each is a whole sentence. */
  readonly failures: ReadonlyArray<string>
}

/** Telegram's photos have no name, and are always JPEG. */
const nameOf = ({ name, kind }: Attachment) => name ?? (kind === "photo" ? "photo.jpg" : "upload.bin")

/** Saves in order, so that numbered names follow the album's. One failure does not stop the rest. */
export const saveAll = Effect.fnUntraced(function* (
  { workspace, fence }: Site,
  attachments: ReadonlyArray<Attachment>,
  { path, force = false }: { readonly path?: string | undefined; readonly force?: boolean } = {},
) {
  const mostBytes = (yield* Transport).limits.downloadBytes
  const target = path ?? (yield* fileSettings).uploads_dir
  const isFolder = path === undefined || path.endsWith("/") || attachments.length > 1
  const names = attachments.map(nameOf)
  const [failures, saved] = yield* Effect.partition(attachments, (attachment, index) => {
    const name = nameOf(attachment)
    // `--force` replaces what was there before, never an earlier file of the same album.
    const upload = { ...fence, path: target, mostBytes, force: force && names.indexOf(name) === index }
    return workspace.save({ ...upload, name: isFolder ? name : undefined }, download(attachment, mostBytes))
  })
  return { saved, failures: failures.map(({ message }) => message) } satisfies Uploads
})

export const describeUploads = ({ label }: Site, { saved, failures }: Uploads): RichText =>
  lines(
    saved.length > 0 && inline("Saved in ", code(label), ":"),
    ...saved.map(({ path, size }) => inline("✓ ", code(path), ` (${fileSize(size)})`)),
    ...failures.map((failure) => sentence(`⚠️ ${failure}`)),
  )
