// What the list of recent sessions and a search's results share.

import { isDeepStrictEqual } from "node:util"
import {
  Database,
  Delivery,
  engineKey,
  engineOf,
  type Job,
  knownEngine,
  newId,
  onMachine,
  Router,
  Runs,
  SessionStore,
  sessionKeyOf,
  startAhead,
  type TapCall,
} from "@untether/bridge/api"
import { bold, cleanText, code, duration, gist, inline, lines, paragraphs, untappable } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Effect } from "effect"

/** With its age, it fits a button on a phone. */
const LONGEST_TITLE = 32

export const titleOf = (text: string): string => cleanText(gist(text, LONGEST_TITLE)) || "untitled"

/** `now`, `5m`, `3h`, `12d`. */
export const age = (milliseconds: number) => (milliseconds < 60_000 ? "now" : duration(milliseconds).split(" ")[0])

export type SessionKey = NonNullable<ReturnType<typeof sessionKeyOf>>

/** Makes a session the stored one, or none, and keeps the runs under way from putting theirs back. */
export const continueNext = Effect.fnUntraced(function* (key: SessionKey, sessionId: string | undefined) {
  const [sessions, runs] = [yield* SessionStore, yield* Runs]
  yield* sessionId === undefined ? sessions.drop(key) : sessions.set(key, sessionId)
  const detach = Effect.suspend(() =>
    Effect.forEach(
      runs.all().filter(({ job }) => isDeepStrictEqual(sessionKeyOf(job), key)),
      runs.detach,
      { discard: true },
    ),
  )
  yield* (yield* Database).afterCommit(detach)
})

export const replyToContinue = Effect.fnUntraced(function* (where: Pick<Job, "machine" | "engine">, sessionId: string) {
  const { resume } = (yield* knownEngine(where.engine)).engine
  const there = onMachine(yield* (yield* Configuration).current, where)
  return paragraphs(
    "Reply to this message to continue it.",
    resume && inline("↩️ ", code(resume.line(sessionId)), there),
  )
})

type Where = Pick<Job, "machine" | "engine" | "project" | "branch" | "folder" | "directory">

/** Makes a session the one that its folder goes on with, and says how to continue it. False if it takes a reply. */
export const pick = Effect.fnUntraced(function* (
  { place, messageId, once }: TapCall,
  where: Where,
  chosen: { readonly id: string; readonly title: string },
) {
  const { machine, engine, project, branch, folder, directory } = where
  const route = yield* (yield* Router).resolve(place)
  const key = folder ? undefined : sessionKeyOf({ place, owner: route.owner, machine, directory, engine })
  // The chat may have moved to another engine or project since the list was made.
  const here = route.context.value
  const isNext =
    key && engineKey(engineOf(route)) === engineKey(where) && here.project === project && here.branch === branch

  const next = isNext ? "Your next message continues it." : yield* replyToContinue(where, chosen.id)
  const origin = { runId: newId(), machine, engine, project, branch, folder, sessionId: chosen.id }
  const tell = (yield* Delivery).say(place.at, lines(bold(untappable(chosen.title)), next), {
    replyTo: messageId,
    origin,
  })
  yield* once(Effect.zipRight(key ? continueNext(key, chosen.id) : Effect.void, tell))
  if (isNext) yield* startAhead(place)
  return key !== undefined
})
