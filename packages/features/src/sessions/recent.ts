import {
  type Call,
  collection,
  enginesOn,
  History,
  Job,
  newId,
  Router,
  SessionStore,
  sessionKeyOf,
  type TapCall,
} from "@untether/bridge/api"
import { bold, type Content, code, dotted, lines, sentence } from "@untether/chat"
import { Clock, Duration, Effect, Schema } from "effect"
import { age, pick, titleOf } from "./pick.ts"

const MOST_SHOWN = 8
const MOST_READ_FOR_GROUP = 32

/** What a message's buttons stand for. A session's id may be too long for a button to carry. */
const Listing = Schema.Struct({
  ...Job.pick("machine", "engine", "project", "branch", "directory").fields,
  sessions: Schema.Array(Schema.Struct({ id: Schema.String, title: Schema.String, updatedAt: Schema.Number })),
})
type Listing = typeof Listing.Type

const listings = collection("session-listings", Listing, Duration.days(30))

const view = (
  id: string,
  { engine, directory, sessions }: Listing,
  current: string | undefined,
  now: number,
): Content => ({
  body: lines(
    bold(`Recent ${engine} sessions`),
    code(directory),
    sentence("Tap one to go on with it, or search with `/sessions <words>`."),
  ),
  buttons: sessions.map((session, index) => [
    {
      label: `${session.id === current ? "✓ " : ""}${dotted(session.title, age(now - session.updatedAt))}`,
      data: `sessions:${index}:${id}`,
    },
  ]),
})

/** Leaves out the sessions that only other chats have used, which a group's members have no right to see. */
const forGroup = Effect.fnUntraced(function* <Session extends { readonly id: string }>(
  chat: string,
  engine: Pick<Job, "machine" | "engine">,
  sessions: ReadonlyArray<Session>,
) {
  const history = yield* History
  const mayBeSeen = Effect.fnUntraced(function* ({ id }: Session) {
    return (
      !(yield* history.latestOfSession(engine, id)) || (yield* history.endsOfSession(engine, id, chat)) !== undefined
    )
  })
  return (yield* Effect.filter(sessions, mayBeSeen)).slice(0, MOST_SHOWN)
})

/** The engine's own newest sessions in this folder, wherever they were begun. */
export const listRecent = Effect.fnUntraced(function* ({ place }: Call) {
  const target = yield* (yield* Router).here(place)
  const { machine, engine, project, branch, directory } = target
  const runner = yield* (yield* enginesOn(target)).runner(engine)
  if (!runner.sessions) return `${engine} cannot list its sessions. Reply to one of its answers to continue that one.`
  const found =
    place.chatKind === "private"
      ? yield* runner.sessions(directory, MOST_SHOWN)
      : yield* forGroup(place.at.chat, target, yield* runner.sessions(directory, MOST_READ_FOR_GROUP))
  if (found.length === 0) return `${engine} has no session in \`${directory}\` yet. Send a message to start one.`

  const sessions = found.map((each) => ({ ...each, title: titleOf(each.title) }))
  const listing = { machine, engine, project, branch, directory, sessions }
  const id = newId()
  yield* (yield* listings).set(place.at.chat, id, listing)
  const key = sessionKeyOf(target)
  return view(id, listing, key && (yield* (yield* SessionStore).get(key)), yield* Clock.currentTimeMillis)
})

export const pickRecent = Effect.fnUntraced(function* (tap: TapCall) {
  const { place, action, id } = tap
  const listing = yield* (yield* listings).get(place.at.chat, id)
  const chosen = listing?.sessions[Number(action)]
  if (!listing || !chosen) return { toast: "That list has lapsed. Send /sessions again." }
  if (!(yield* pick(tap, listing, chosen))) return {}
  return { replace: view(id, listing, chosen.id, yield* Clock.currentTimeMillis) }
})
