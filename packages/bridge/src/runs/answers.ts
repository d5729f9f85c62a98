import { type Message, sameAddress } from "@untether/chat"
import { Effect } from "effect"
import { cardId, isWaiting } from "../requests/open-request.ts"
import type { RunQueue } from "./queue.ts"
import { Input } from "./step/messages.ts"

/** Takes what people tap or type to the request that it is meant for. */
export const answersTo = (queue: RunQueue) => {
  const waitingIn = (chat: string) =>
    queue
      .all()
      .filter(({ view }) => view.job.place.at.chat === chat)
      .flatMap((run) => run.view.status.requests.filter(isWaiting).map((open) => ({ run, open })))

  return {
    /** Gives a tap to the request whose card it came with, and returns the toast. */
    tap: Effect.fnUntraced(function* (chat: string, messageId: string, id: string, action: string) {
      const found = waitingIn(chat).find(({ open }) => cardId(open) === id)
      const stepped =
        found && (yield* found.run.dispatch(Input.Answered({ cardId: id, gesture: { action }, messageId })))
      return stepped?.toast ?? "That request has been settled, or has lapsed."
    }),
    /** The request that a typed message is meant for: the one that it replies to, or else a question in its place. */
    meantBy: ({ at, replyTo, text }: Message) => {
      const waiting = waitingIn(at.chat)
      const meant =
        waiting.find(({ open }) => replyTo !== undefined && open.messageIds.includes(replyTo.id)) ??
        waiting.find(({ run, open }) => open.request.kind === "question" && sameAddress(run.view.job.place.at, at))
      if (!meant) return undefined
      const { run, open } = meant
      return {
        kind: open.request.kind,
        engine: run.view.job.engine,
        answer: Effect.asVoid(run.dispatch(Input.Answered({ cardId: cardId(open), gesture: { text } }))),
      }
    },
  }
}
