import { newId, Spool, type TapCall } from "@untether/bridge/api"
import { type Content, excerptLength, italic, type Piece, paragraphs, rich, sentence, Transport } from "@untether/chat"
import { Effect } from "effect"
import { type Destination, inPlaceOf, post, replyingTo } from "../destination.ts"
import { MOST_FILES, shortPatch } from "./hunks.ts"
import { contentsOf, filePage, type Listing, listings, listPage } from "./listing.ts"
import { type Compare, type Compared, compare, filesMeant } from "./source.ts"
import { notCompared, summary } from "./view.ts"

/** The `about` of every message that shows a diff. */
export const DIFF = "diff"

export interface Subject extends Compare {
  readonly caveat?: Piece
  readonly buttons?: Content["buttons"]
}

/** A change of more files is shown as a list, which needs none of their lines. */
const UNLESS_LISTED = { patchUpTo: MOST_FILES }

const room = Effect.map(Transport, ({ limits }) => excerptLength(limits))

const send = Effect.fnUntraced(function* (
  destination: Destination,
  subject: Subject,
  compared: Compared,
  narrowed: boolean,
) {
  const { source, caveat, buttons } = subject
  const { diff, title, allClear } = compared
  const origin = { ...subject.origin, about: DIFF }
  if (diff.files.length === 0) {
    const doubtful = notCompared(diff)
    const body = doubtful ? paragraphs("What could be compared is the same.", doubtful) : sentence(allClear)
    return yield* post(destination, { body, origin })
  }
  const short = shortPatch(diff, yield* room)
  if (short) return yield* post(destination, { body: paragraphs(summary(title, diff), caveat, short), buttons, origin })

  const id = newId()
  const listing: Listing = { source, origin, title, narrowed, buttons: buttons ?? [], ...contentsOf(diff, caveat) }
  yield* (yield* listings).set(destination.to.chat, id, listing)
  const first = diff.files.length === 1 ? filePage(id, listing, 0, 0, diff, yield* room) : listPage(id, listing, 0)
  yield* post(destination, { ...first, origin })
})

export const show = (destination: Destination, subject: Subject) =>
  Effect.flatMap(compare(subject, UNLESS_LISTED), (compared) => send(destination, subject, compared, false))

/** The changes to the files that these paths mean, which may be none. */
export const narrow = Effect.fnUntraced(function* (subject: Subject, paths: ReadonlyArray<string>) {
  const { source } = subject
  const whole = yield* compare(subject, { patchOnly: [] })
  const files = filesMeant(source, whole.diff, paths)
  const chosen = files.map(({ path }) => path)
  const compared = files.length > 0 ? yield* compare(subject, { ...UNLESS_LISTED, patchOnly: chosen }) : whole
  return { subject, ...compared, diff: { ...compared.diff, files } }
})

export const showNarrowed = (
  destination: Destination,
  typed: string,
  { subject, ...compared }: Compared & { subject: Subject },
) => {
  // An Undo button here would seem to mean these files alone.
  if (compared.diff.files.length > 0) return send(destination, { ...subject, buttons: undefined }, compared, true)
  const none = `\`${typed}\` matches no file that is known to have changed ${compared.span}. Files that git ignores are not compared.`
  const body = paragraphs(sentence(none), notCompared(compared.diff))
  return post(destination, { body, origin: { ...subject.origin, about: DIFF } })
}

const sendAsFile = Effect.fnUntraced(function* (tap: TapCall, { source, origin, files, narrowed }: Listing) {
  const { diff } = yield* compare({ source, origin }, narrowed ? { patchOnly: files.map(({ path }) => path) } : {})
  if (diff.patch === "") return { refusal: "None of these files has lines to show." }
  const file = yield* (yield* Spool).text("changes.diff", diff.patch)
  const body = rich(diff.truncated && italic("The diff is too long to send whole, so it stops early."))
  return yield* Effect.as(post(replyingTo(tap), { body, file, silent: true, origin }), {})
})

/** A tap on a listing's buttons. The list and its files take turns in one message. */
export const turnPage = Effect.fnUntraced(function* (tap: TapCall) {
  const { place, id } = tap
  const listing = yield* (yield* listings).get(place.at.chat, id)
  if (!listing) return { toast: "That list has lapsed. Send /diff again." }
  const [action, ...numbers] = tap.action.split(".")
  if (action === "send") return yield* sendAsFile(tap, listing)
  const [index = 0, part = 0] = numbers.map(Number)
  const file = action === "file" ? listing.files[index] : undefined
  const page = file
    ? filePage(id, listing, index, part, (yield* compare(listing, { patchOnly: [file.path] })).diff, yield* room)
    : listPage(id, listing, index)
  yield* post(inPlaceOf(tap), { ...page, origin: listing.origin })
  return {}
})
