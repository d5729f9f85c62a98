import {
  type Call,
  Machines,
  type Origin,
  Router,
  SessionStore,
  sessionKeyOf,
  type TapCall,
} from "@untether/bridge/api"
import { sentence } from "@untether/chat"
import { Effect, Option } from "effect"
import { deskButtons, deskSessionsIn, isWorking, type PlacedDeskSession } from "./sessions.ts"

/** Its turn comes to the phone as a run, which then says how it ended. */
const interrupt = ({ machine, engine, sessionId }: PlacedDeskSession) =>
  Effect.flatMap(Machines, (machines) => machines.on({ machine }).calls.FollowDesk({ engine, sessionId, stop: true }))

const workingIn = (chat: string) => Effect.map(deskSessionsIn(chat), (all) => all.filter(isWorking))

/** Interrupts the terminal that a message came from. False if it is not at work. */
export const cancelDeskOf = Effect.fnUntraced(function* (chat: string, origin: Origin | undefined) {
  const meant = (yield* workingIn(chat)).find(({ sessionId }) => sessionId === origin?.sessionId)
  return meant !== undefined && (yield* interrupt(meant))
})

/** For a bare `/cancel` with no run here. Only the session that this chat is in is stopped unasked. */
export const cancelDeskHere = Effect.fnUntraced(function* ({ place }: Call) {
  const working = yield* workingIn(place.at.chat)
  if (working.length === 0) return false
  const key = Option.getOrUndefined(yield* Effect.option(Effect.map((yield* Router).here(place), sessionKeyOf)))
  const sessionId = key && (yield* (yield* SessionStore).get(key))
  return (
    (yield* cancelDeskOf(place.at.chat, { sessionId })) || {
      body: sentence("Nothing that you sent from here is running, but a terminal is at work."),
      buttons: deskButtons(working, "Stop", "cancel:desk"),
    }
  )
})

export const cancelDeskTapped = Effect.fnUntraced(function* ({ place, id }: TapCall) {
  const meant = (yield* workingIn(place.at.chat)).find((session) => session.id === id)
  return {
    toast: meant && (yield* interrupt(meant)) ? "Stopping…" : "That turn has ended already.",
    removeButtons: true,
  }
})
