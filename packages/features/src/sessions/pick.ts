// What the list of recent sessions and a search's results share.

import { isDeepStrictEqual } from "node:util"
import { Database, type Job, knownEngine, onMachine, Runs, SessionStore, sessionKeyOf } from "@untether/bridge/api"
import { cleanText, code, duration, gist, inline, paragraphs } from "@untether/chat"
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
