import { Delivery, type Draft, isImage, placeOf, problem } from "@untether/bridge/api"
import { type Attachment, lines, type Message, type Piece, sentence } from "@untether/chat"
import type { Entry } from "@untether/machine"
import { Effect, Either } from "effect"
import { fileSettings, locate, requireAccess } from "./access.ts"
import { describeUploads, saveAll } from "./put.ts"

const NOT_RUN = 'The caption was not run. To have captions run, set `files.auto_put_mode = "prompt"`.'

const isFile = ({ kind }: Attachment) => kind !== "sticker" && kind !== "voice"

const mention = (saved: ReadonlyArray<Entry>, isAlbum: boolean) => {
  if (saved.length === 0) return undefined
  const paths = saved.map(({ path }) => path)
  return isAlbum ? ["[uploaded files]", ...paths].join("\n- ") : `[uploaded file: ${paths[0]}]`
}

const destination = Effect.fnUntraced(function* (message: Message) {
  const place = placeOf(message)
  yield* requireAccess(place)
  if (!(yield* fileSettings).auto_put)
    return yield* problem("To save a file, reply to it with `/file put [path]`, or send that as its caption.")
  return yield* locate(place, message.forwardedFrom === undefined ? message : { text: "" })
})

/** Saves what comes without `/file`, and passes on whatever is still meant for the agent. */
export const autoPut = Effect.fnUntraced(function* (draft: Draft) {
  const { message } = draft
  const captioned = message.text.trim() !== ""
  const forwarded = message.forwardedFrom !== undefined
  const pictures = message.attachments.filter(isImage)
  const files = message.attachments.filter((each) => isFile(each) && !(captioned && isImage(each)))
  if (files.length === 0) return draft

  const delivery = yield* Delivery
  const say = (body: Piece, silent: boolean) => delivery.say(message.at, body, { replyTo: message.id, silent })
  const onward = (after?: string): Draft => ({ ...draft, after, message: { ...message, attachments: pictures } })
  /** The caption has a use of its own, whatever becomes of the files. */
  const standsAlone = captioned && (forwarded || pictures.length > 0)

  const found = yield* Effect.either(destination(message))
  if (Either.isLeft(found)) {
    if (!files.every(isImage)) yield* say(sentence(`⚠️ ${found.left.message}`), false)
    return standsAlone || pictures.length > 0 ? onward() : undefined
  }

  const { site, rest } = found.right
  const uploads = yield* saveAll(site, files)
  const anySaved = uploads.saved.length > 0
  const runsCaption = captioned && (yield* fileSettings).auto_put_mode === "prompt"
  const goesOn = standsAlone || (anySaved && (runsCaption || forwarded))
  const isAlbum = message.attachments.length > 1
  // One file with its prompt needs no receipt: the run is the answer.
  if (!goesOn || forwarded || isAlbum || !anySaved) {
    const unread = !goesOn && anySaved && rest !== ""
    yield* say(lines(describeUploads(site, uploads), unread && sentence(NOT_RUN)), goesOn)
  }
  return goesOn ? onward(mention(uploads.saved, isAlbum)) : undefined
})
