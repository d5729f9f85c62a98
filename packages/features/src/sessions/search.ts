import {
  type Call,
  collection,
  describeContext,
  History,
  indexHistory,
  LIMITS,
  newId,
  onMachine,
  phrasesOf,
  Secrets,
  Setup,
  searchHistory,
  type TapCall,
  usage,
} from "@untether/bridge/api"
import {
  bold,
  type Content,
  code,
  counted,
  dotted,
  gist,
  inline,
  italic,
  lines,
  paragraphs,
  untappable,
} from "@untether/chat"
import { Configuration } from "@untether/config"
import { Clock, Duration, Effect, Schema } from "effect"
import { goOn } from "./go-on.ts"
import { age, titleOf } from "./pick.ts"
import { snippetOf } from "./snippet.ts"
import { contextOf } from "./where.ts"

const FORM = "/sessions [words]"
const PAGE = 5
const MOST_FOUND = 50
const MOST_PHRASES = 12
const LONGEST_QUERY = 300
/** A search waits for this many runs to be indexed. More can only be waiting just after an upgrade. */
const INDEXED_AT_ONCE = 2000
const LAPSED = { toast: "That search has lapsed. Send it again." }

/** A search's matching runs, so that its pages and buttons hold still while history grows. */
const Search = Schema.Struct({
  query: Schema.String,
  runIds: Schema.Array(Schema.String),
  /** More sessions matched than are kept. */
  cutShort: Schema.Boolean,
  unindexed: Schema.Number,
})
type Search = typeof Search.Type

const searches = collection("session-searches", Search, Duration.days(30))

/** A matching run, with its session's title and latest run. What the session did in any other chat is left out. */
const readMatch = Effect.fnUntraced(function* (chat: string, runId: string | undefined) {
  const history = yield* History
  const run = runId === undefined ? undefined : yield* history.get(runId)
  if (run?.sessionId === undefined) return undefined
  const ends = yield* history.endsOfSession(run, run.sessionId, chat)
  if (!ends) return undefined
  const title = titleOf(yield* (yield* Secrets).redact(ends.first.prompt))
  return { run, title, last: { ...ends.last, sessionId: run.sessionId } }
})

const indexingNote = (unindexed: number) =>
  unindexed > 0 &&
  italic(`Still to be indexed: ${counted(unindexed, "older run")}. Search again in a minute for those.`)

const pageOf = Effect.fnUntraced(function* (chat: string, id: string, search: Search, page: number) {
  const { query, runIds, cutShort, unindexed } = search
  const config = yield* (yield* Configuration).current
  const { directory: startFolder } = yield* Setup
  const { redact } = yield* Secrets
  const now = yield* Clock.currentTimeMillis

  const entryAt = Effect.fnUntraced(function* (index: number) {
    const match = yield* readMatch(chat, runIds[index])
    if (!match) return []
    const { run, title, last } = match
    const where = describeContext(config, contextOf(config, startFolder, last) ?? last) ?? last.directory
    const label = `${index + 1}. ${title}`
    // Masked first, since a snippet may show too little of a secret for it to be known.
    const texts = yield* Effect.forEach([run.answer, run.prompt], redact)
    const facts = code(dotted(`${where}${onMachine(config, last)}`, last.engine, age(now - run.endedAt)))
    const text = lines(bold(untappable(label)), facts, snippetOf(texts, phrasesOf(query)))
    return [{ text, button: { label, data: `sessions:go.${index}:${id}` } }]
  })
  const shown = [...runIds.keys()].slice(page * PAGE, (page + 1) * PAGE)
  const entries = (yield* Effect.forEach(shown, entryAt)).flat()

  const pages = Math.ceil(runIds.length / PAGE)
  const turn = (label: string, to: number) =>
    to >= 0 && to < pages ? [{ label, data: `sessions:page.${to}:${id}` }] : []
  const count = cutShort ? `The newest ${runIds.length} sessions` : counted(runIds.length, "session")
  return {
    body: paragraphs(
      inline(bold(count), " with ", code(gist(query, 60)), pages > 1 && ` · page ${page + 1} of ${pages}`),
      ...entries.map(({ text }) => text),
      indexingNote(unindexed),
      "Tap one to go on with it, where it ran.",
    ),
    buttons: [
      ...entries.map(({ button }) => [button]),
      [...turn("‹ Newer", page - 1), ...turn("Older ›", page + 1)],
    ].filter((row) => row.length > 0),
  } satisfies Content
})

/** Searches this chat's own work, in all of its topics. */
export const search = Effect.fnUntraced(function* ({ place, args: query }: Call) {
  const { chat } = place.at
  const phrases = query.length > LONGEST_QUERY ? undefined : phrasesOf(query)
  if (!phrases || phrases.length > MOST_PHRASES)
    return yield* usage(FORM, `Search for up to ${MOST_PHRASES} words, in ${LONGEST_QUERY} characters at most.`)
  if (phrases.length === 0) return yield* usage(FORM, "Only letters and digits can be searched for.")

  const unindexed = yield* indexHistory(INDEXED_AT_ONCE)
  const runIds = yield* searchHistory(chat, phrases, MOST_FOUND + 1)
  if (runIds.length === 0) {
    const none = `Nothing in this chat's last ${LIMITS.historyDays} days of prompts and answers has `
    return paragraphs(inline(none, code(gist(query, 60)), ". Try fewer or shorter words."), indexingNote(unindexed))
  }
  const found = { query, runIds: runIds.slice(0, MOST_FOUND), cutShort: runIds.length > MOST_FOUND, unindexed }
  const id = newId()
  yield* (yield* searches).set(chat, id, found)
  return yield* pageOf(chat, id, found, 0)
})

export const turnPage = Effect.fnUntraced(function* ({ place, id }: TapCall, page: number) {
  const found = yield* (yield* searches).get(place.at.chat, id)
  return found ? { replace: yield* pageOf(place.at.chat, id, found, page) } : LAPSED
})

export const pickFound = Effect.fnUntraced(function* (tap: TapCall, index: number) {
  const { chat } = tap.place.at
  const match = yield* readMatch(chat, (yield* (yield* searches).get(chat, tap.id))?.runIds[index])
  return match ? yield* Effect.as(goOn(tap, match.title, match.last), {}) : LAPSED
})
