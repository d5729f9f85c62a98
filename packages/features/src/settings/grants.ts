import { engineKey, engineOf, Grants, History, type Place, Router, Runs, type SessionRef } from "@untether/bridge/api"
import { bold, code, gist, inline, lines, sameAddress } from "@untether/chat"
import { Array as Arr, Effect } from "effect"
import { firstFew } from "../lists.ts"
import { shortHash } from "../short-hash.ts"
import { currentSession } from "./approved-plan.ts"

const MOST_SHOWN = 12
const ALL = "all"

/** The sessions that a person here could mean: the one that they would continue, and those that run or ran last. */
const sessionsHere = Effect.fnUntraced(function* (place: Place) {
  const router = yield* Router
  const route = yield* router.resolve(place)
  const folder = yield* Effect.option(router.folderOf(route.context.value, { existingOnly: true }))
  const next = {
    ...engineOf(route),
    directory: folder._tag === "Some" ? folder.value.directory : "",
    sessionId: yield* currentSession(place, route),
  }
  const running = (yield* Runs).all().filter(({ job }) => sameAddress(job.place.at, place.at))
  const last = yield* (yield* History).latest(place.at)
  const all = [next, ...running.map(({ job, status }) => ({ ...job, sessionId: status.sessionId }))]
  const isAnother = last && (engineKey(last) !== engineKey(next) || last.directory !== next.directory)
  const sessions = [...all, ...(isAnother ? [last] : [])].flatMap(
    ({ machine, engine, directory, sessionId }): Array<SessionRef> =>
      sessionId === undefined ? [] : [{ chat: place.at.chat, machine, engine, directory, sessionId }],
  )
  return { running, sessions: Arr.dedupeWith(sessions, (a, b) => JSON.stringify(a) === JSON.stringify(b)) }
})

/** All that has been allowed here beyond the level, each with the way to take it back. */
const grantsHere = Effect.fnUntraced(function* (place: Place) {
  const { approvals } = yield* Grants
  const runs = yield* Runs
  const { running, sessions } = yield* sessionsHere(place)
  const forTurns = running
    .filter(({ status }) => status.restAllowed)
    .map((run) => ({ tag: shortHash(run.job.id), label: "the rest of this turn", withdraw: runs.withdrawRest(run) }))
  const forSessions = yield* Effect.forEach(sessions, (session) =>
    Effect.map(approvals.list(session), (all) =>
      all.map(({ key, label }) => ({
        tag: shortHash(`${session.sessionId} ${key}`),
        label: sessions.length > 1 ? `${session.engine}: ${label}` : label,
        withdraw: approvals.remove(session, key),
      })),
    ),
  )
  return [...forTurns, ...forSessions.flat().reverse()]
})

/** The part of the permissions page that lists grants, if there are any. */
export const showGrants = Effect.fnUntraced(function* (place: Place) {
  const all = yield* Effect.orElseSucceed(grantsHere(place), () => [])
  if (all.length === 0) return undefined

  const button = (label: string, tag: string) => [{ label, data: `permissions:withdraw:${tag}` }]
  return {
    body: lines(
      bold("Also allowed in this session"),
      firstFew(all, MOST_SHOWN, ({ label }) => inline("• ", code(gist(label, 120)))),
    ),
    buttons: [
      ...all.slice(0, MOST_SHOWN).map(({ label, tag }) => button(`Withdraw ${gist(label, 32)}`, tag)),
      ...(all.length > 1 ? [button("Withdraw all", ALL)] : []),
    ],
  }
})

/** Gives how many were withdrawn. */
export const withdrawGrants = Effect.fnUntraced(function* (place: Place, tag: string) {
  const meant = (yield* grantsHere(place)).filter((grant) => tag === ALL || grant.tag === tag)
  yield* Effect.forEach(meant, ({ withdraw }) => withdraw)
  return meant.length
})
