// The part of `/sessions` that tells of terminals.
import { type Answer, machineFor, type TapCall } from "@untether/bridge/api"
import { type Content, paragraphs, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Clock, Effect } from "effect"
import { overviewOf, renderOverview } from "../commands/overview.ts"
import { deskButtons, deskSessionsIn } from "../desk/sessions.ts"
import { pick, titleOf } from "./pick.ts"

/** Puts the chat's desk sessions ahead of a list. They are shown even where that list cannot be made. */
export const withDeskSessions = Effect.fnUntraced(function* <R>(
  chat: string,
  recent: Effect.Effect<string | Content, { readonly message: string }, R>,
) {
  const desk = yield* deskSessionsIn(chat)
  if (desk.length === 0) return (yield* recent) satisfies Answer
  const { projects } = yield* (yield* Configuration).current
  const shown = renderOverview(overviewOf({ runs: [], scheduled: [], desk }, projects), yield* Clock.currentTimeMillis)
  const listed = yield* Effect.catchAll(recent, ({ message }) => Effect.succeed(message))
  const { body, buttons = [] }: Content = typeof listed === "string" ? { body: sentence(listed) } : listed
  return { body: paragraphs(shown, body), buttons: [...deskButtons(desk, "🖥", "sessions:desk"), ...buttons] }
})

/** Also brings the turn that it is in, with whatever that waits for. */
export const pickAtDesk = Effect.fnUntraced(function* (tap: TapCall) {
  const found = (yield* deskSessionsIn(tap.place.at.chat)).find(({ id }) => id === tap.id)
  if (!found) return { toast: "That terminal has closed. Send /sessions again." }
  const { engine, sessionId, cwd, title = "" } = found
  yield* pick(tap, { ...found, directory: cwd }, { id: sessionId, title: titleOf(title) })
  yield* (yield* machineFor(found)).calls.FollowDesk({ engine, sessionId, stop: false })
  return {}
})
