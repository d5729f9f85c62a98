import { mkdtemp, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { engineError, type Prompt } from "@untether/core"
import { Effect } from "effect"

const onDisk = <A>(work: () => Promise<A>) =>
  Effect.tryPromise({
    try: work,
    catch: (error) => engineError(`The picture could not be saved for the terminal (${error}). Send it again.`),
  })

const savePicture = Effect.fnUntraced(function* ({ mimeType, data }: NonNullable<Prompt["images"]>[number]) {
  const folder = yield* Effect.acquireRelease(
    onDisk(() => mkdtemp(join(tmpdir(), "untether-picture-"))),
    (made) => Effect.ignore(onDisk(() => rm(made, { recursive: true }))),
  )
  const path = join(folder, `picture.${/\w+$/.exec(mimeType)?.[0]}`)
  yield* onDisk(() => writeFile(path, data, "base64"))
  return `[A picture came with this message: ${path}]`
})

/** A mod can send only text, so pictures go as files that last for the scope. It refuses a text that starts with a slash. */
export const asText = ({ text, images = [] }: Prompt) =>
  Effect.map(Effect.forEach(images, savePicture), (saved) => [text.replace(/^\s*\//, "\u2060/"), ...saved].join("\n\n"))
