// The sessions in terminals that a chat may see.
import { Desks, deskOwner, deskPlace, type KnownDeskSession } from "@untether/bridge/api"
import { type Button, dotted, gist } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Effect, Order } from "effect"

const MOST_BUTTONS = 8

export const isWaiting = ({ requests, blocked }: KnownDeskSession) => requests.length > 0 || blocked !== undefined
export const isWorking = ({ startedAt }: KnownDeskSession) => startedAt !== undefined

/** A group sees those that would come to it. The owner's private chat sees all, as does the CLI, which names no chat. */
export const deskSessionsIn = Effect.fnUntraced(function* (chat?: string) {
  const seesAll = chat === undefined || chat === deskOwner(yield* (yield* Configuration).current)
  const urgency = (session: KnownDeskSession) => (isWaiting(session) ? 0 : isWorking(session) ? 1 : 2)
  const all = (yield* Desks).sessions().toSorted(Order.mapInput(Order.number, urgency))
  const placed = yield* Effect.forEach(all, (session) =>
    Effect.map(deskPlace(session), (found) => ({ ...session, ...found?.context, at: found?.place.at })),
  )
  return placed.filter(({ at }) => seesAll || at?.chat === chat)
})
export type PlacedDeskSession = Effect.Effect.Success<ReturnType<typeof deskSessionsIn>>[number]

/** A row for each. `data` is what comes before its id. */
export const deskButtons = (
  sessions: ReadonlyArray<PlacedDeskSession>,
  verb: string,
  data: string,
): ReadonlyArray<ReadonlyArray<Button>> =>
  sessions
    .slice(0, MOST_BUTTONS)
    .map(({ id, engine, title = "" }) => [
      { label: `${verb} ${dotted(engine, gist(title, 28))}`, data: `${data}:${id}` },
    ])
