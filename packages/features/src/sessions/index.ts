import { isDeepStrictEqual } from "node:util"
import {
  type Command,
  collection,
  Delivery,
  Engines,
  type Feature,
  Job,
  newId,
  Router,
  Runs,
  SessionStore,
  sessionKeyOf,
  startAhead,
  usage,
} from "@untether/bridge/api"
import { bold, type Content, cleanText, code, dotted, duration, gist, inline, lines, paragraphs } from "@untether/chat"
import { Clock, Duration, Effect, Schema } from "effect"

const MOST_SHOWN = 8
/** With its age, it fits a button on a phone. */
const LONGEST_TITLE = 32

/** What a message's buttons stand for. A session's id may be too long for a button to carry. */
const Listing = Schema.Struct({
  ...Job.pick("engine", "project", "branch", "directory").fields,
  sessions: Schema.Array(Schema.Struct({ id: Schema.String, title: Schema.String, updatedAt: Schema.Number })),
})
type Listing = typeof Listing.Type

const listings = collection("session-listings", Listing, Duration.days(30))

/** `now`, `5m`, `3h`, `12d`. */
const age = (milliseconds: number) => (milliseconds < 60_000 ? "now" : duration(milliseconds).split(" ")[0])

const view = (
  id: string,
  { engine, directory, sessions }: Listing,
  current: string | undefined,
  now: number,
): Content => ({
  body: lines(bold(`Recent ${engine} sessions`), code(directory), "Tap one to go on with it."),
  buttons: sessions.map((session, index) => [
    {
      label: `${session.id === current ? "✓ " : ""}${dotted(session.title, age(now - session.updatedAt))}`,
      data: `sessions:${index}:${id}`,
    },
  ]),
})

const command: Command = {
  name: "sessions",
  description: "Pick up a recent session, even from a terminal",
  onText: Effect.fnUntraced(function* ({ place, args }) {
    if (args !== "") return yield* usage("/sessions")
    const target = yield* (yield* Router).here(place)
    const { engine, project, branch, directory } = target
    const runner = yield* (yield* Engines).runner(engine)
    if (!runner.sessions) return `${engine} cannot list its sessions. Reply to one of its answers to continue that one.`
    const found = yield* runner.sessions(directory, MOST_SHOWN)
    if (found.length === 0) return `${engine} has no session in \`${directory}\` yet. Send a message to start one.`

    const sessions = found.map((each) => ({ ...each, title: cleanText(gist(each.title, LONGEST_TITLE)) || "untitled" }))
    const listing = { engine, project, branch, directory, sessions }
    const id = newId()
    yield* (yield* listings).set(place.at.chat, id, listing)
    const key = sessionKeyOf(target)
    return view(id, listing, key && (yield* (yield* SessionStore).get(key)), yield* Clock.currentTimeMillis)
  }),

  onTap: Effect.fnUntraced(function* ({ place, messageId, action, id, once }) {
    const listing = yield* (yield* listings).get(place.at.chat, id)
    const chosen = listing?.sessions[Number(action)]
    if (!listing || !chosen) return { toast: "That list has lapsed. Send /sessions again." }
    const { engine, project, branch, directory } = listing
    const { owner, ...route } = yield* (yield* Router).resolve(place)
    const key = sessionKeyOf({ place, owner, directory, engine })
    // The chat may have moved to another engine or project since the list was made.
    const here = route.context.value
    const isNext = key && route.engine.value === engine && here.project === project && here.branch === branch

    const { resume } = (yield* (yield* Engines).get(engine)).engine
    const next = isNext ? "Your next message continues it." : "Reply to this message to continue it."
    const body = paragraphs(
      lines(bold(chosen.title), next),
      !isNext && resume && inline("↩️ ", code(resume.line(chosen.id))),
    )
    const origin = { runId: newId(), engine, project, branch, sessionId: chosen.id }
    const store = key ? (yield* SessionStore).set(key, chosen.id) : Effect.void
    yield* once(Effect.zipRight(store, (yield* Delivery).say(place.at, body, { replyTo: messageId, origin })))
    if (!key) return {}

    const runs = yield* Runs
    for (const run of runs.all()) if (isDeepStrictEqual(sessionKeyOf(run.job), key)) yield* runs.detach(run)
    if (isNext) yield* startAhead(place)
    return { replace: view(id, listing, chosen.id, yield* Clock.currentTimeMillis) }
  }),
}

/** `/sessions`. */
export const sessions: Feature = Effect.succeed({ commands: [command] })
