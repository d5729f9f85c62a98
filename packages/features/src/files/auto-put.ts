import {
  collection,
  Delivery,
  type Draft,
  isImage,
  LIMITS,
  Machines,
  type Origin,
  offerPrompt,
  offerRetry,
  placeOf,
  problem,
  Router,
} from "@untether/bridge/api"
import { type Attachment, type Message, type Piece, sentence } from "@untether/chat"
import { Duration, Effect, Either, Option, Schema } from "effect"
import { fileSettings, locate, requireAccess, type Site, siteOf } from "./access.ts"
import { describeUploads, saveAll } from "./put.ts"

/** Where each file was last saved, by its message, so that a reply can name it. */
const savedFiles = collection(
  "saved-files",
  Schema.Struct({ machine: Schema.optional(Schema.String), root: Schema.String, paths: Schema.Array(Schema.String) }),
  Duration.days(LIMITS.historyDays),
)

const isFile = ({ kind }: Attachment) => kind !== "sticker" && kind !== "voice"

const mention = (paths: ReadonlyArray<string>, isAlbum: boolean) => {
  if (paths.length === 0) return undefined
  return isAlbum ? ["[uploaded files]", ...paths].join("\n- ") : `[uploaded file: ${paths[0]}]`
}

/** A forward's caption must not choose the project. */
const saidIn = (message: Message) => (message.forwardedFrom === undefined ? message : { text: "" })

const requireAutoPut = Effect.fnUntraced(function* (message: Message) {
  yield* requireAccess(placeOf(message))
  if (!(yield* fileSettings).auto_put)
    return yield* problem("To save a file, reply to it with `/file put [path]`, or send that as its caption.")
})

const destination = Effect.fnUntraced(function* ({ message, answers }: Draft) {
  yield* requireAutoPut(message)
  const forRun = (yield* fileSettings).auto_put_mode === "prompt"
  if (answers) return { site: yield* siteOf(answers, { forRun }), rest: message.text }
  return yield* locate(placeOf(message), saidIn(message), { forRun })
})

/** A prompt must not go without its file, so a message whose machine does not answer is kept for a tap. */
const holdIfAway = Effect.fnUntraced(function* (draft: Draft) {
  const { message, answers } = draft
  if (yield* Effect.isFailure(requireAutoPut(message))) return false
  const route = yield* Effect.option((yield* Router).resolve(placeOf(message), saidIn(message)))
  const { machine, guess } = answers ? { ...answers, guess: undefined } : (Option.getOrUndefined(route) ?? {})
  if (!guess && !(yield* Machines).isAway({ machine })) return false
  const unsent = message.text.trim() === "" ? "" : ", and your message has not been sent"
  const ask = `📡 \`${machine}\` is not answering, so the file has not been saved${unsent}. Tap when it is back.`
  return yield* Effect.as(offerRetry(draft, ask), true)
})

const saveFrom = Effect.fnUntraced(function* (
  site: Site,
  { at, id }: Pick<Message, "at" | "id">,
  files: ReadonlyArray<Attachment>,
) {
  const uploads = yield* saveAll(site, files)
  const paths = uploads.saved.map(({ path }) => path)
  if (paths.length > 0)
    yield* (yield* savedFiles).set(at.chat, id, { machine: site.context.machine, root: site.fence.root, paths })
  return { uploads, paths }
})

/** Tells the agent where the file that a message replies to is, and saves it if it is not in this folder yet. */
export const putRepliedTo = Effect.fnUntraced(function* (draft: Draft) {
  const { at, id, text, replyTo, replyElsewhere, forwardedFrom } = draft.message
  const theirs = replyElsewhere?.attachments ?? (replyTo?.fromBot ? [] : (replyTo?.attachments ?? []))
  const files = theirs.filter((each) => isFile(each) && !isImage(each))
  if (files.length === 0 || text === "" || forwardedFrom !== undefined) return draft
  const warn = (why: string) =>
    Effect.flatMap(Delivery, ({ say }) =>
      say(at, sentence(`⚠️ The agent gets only the name of the file that you replied to. ${why}`), { replyTo: id }),
    )
  const found = yield* Effect.either(destination(draft))
  if (Either.isLeft(found))
    return (yield* holdIfAway(draft)) ? undefined : yield* Effect.as(warn(found.left.message), draft)
  const { site } = found.right
  const source = { at, id: replyTo?.id ?? id }
  const earlier = yield* (yield* savedFiles).get(at.chat, source.id)
  const { paths, uploads } =
    earlier?.root === site.fence.root && earlier.machine === site.context.machine
      ? { ...earlier, uploads: undefined }
      : yield* saveFrom(site, source, files)
  if (paths.length === 0 && (yield* holdIfAway(draft))) return undefined
  if (uploads?.failures.length) yield* warn(uploads.failures.join(" "))
  return { ...draft, after: [draft.after, mention(paths, paths.length > 1)].filter(Boolean).join("\n\n") || undefined }
})

/** Saves what comes without `/file`, and passes on whatever is still meant for the agent. */
export const autoPut = Effect.fnUntraced(function* (draft: Draft) {
  const { message, answers } = draft
  const captioned = message.text.trim() !== ""
  const forwarded = message.forwardedFrom !== undefined
  const pictures = message.attachments.filter(isImage)
  const files = message.attachments.filter((each) => isFile(each) && !((captioned || answers) && isImage(each)))
  if (files.length === 0) return draft

  const delivery = yield* Delivery
  const say = (body: Piece, silent: boolean, origin?: Origin) =>
    delivery.say(message.at, body, { replyTo: message.id, silent, origin })
  const onward = (after?: string): Draft => ({ ...draft, after, message: { ...message, attachments: pictures } })
  /** The caption has a use of its own, whatever becomes of the files. */
  const standsAlone = captioned && (forwarded || pictures.length > 0)

  const found = yield* Effect.either(destination(draft))
  if (Either.isLeft(found)) {
    if (!files.every(isImage) && (yield* holdIfAway(draft))) return undefined
    const unread = captioned && !standsAlone ? " Its caption has not been sent." : ""
    if (!files.every(isImage)) yield* say(sentence(`⚠️ ${found.left.message}${unread}`), false)
    return standsAlone || pictures.length > 0 ? onward() : undefined
  }

  const { site, rest } = found.right
  const { uploads, paths } = yield* saveFrom(site, message, files)
  const anySaved = paths.length > 0
  if (!anySaved && (yield* holdIfAway(draft))) return undefined
  const runsCaption = captioned && (yield* fileSettings).auto_put_mode === "prompt"
  const goesOn = standsAlone || (anySaved && (runsCaption || forwarded || answers !== undefined))
  const isAlbum = message.attachments.length > 1
  const receipt = describeUploads(site, uploads)
  const next = onward(mention(paths, isAlbum))
  if (!goesOn && anySaved && rest !== "") yield* offerPrompt(next, receipt, "▶️ Run the caption")
  // One file with its prompt needs no receipt: the run is the answer.
  else if (!goesOn || forwarded || isAlbum || !anySaved) yield* say(receipt, goesOn, site.context)
  return goesOn ? next : undefined
})
