import { type Message, sameAddress } from "@untether/chat"
import type { Request } from "@untether/core"
import { Effect } from "effect"
import type { Gesture } from "../requests/card.ts"
import { cardId, isWaiting } from "../requests/open-request.ts"
import type { Origin } from "../store/origins.ts"
import type { RunQueue } from "./queue.ts"
import type { Run } from "./state/run.ts"
import { Input } from "./step/messages.ts"
import { findCard } from "./step/requests.ts"

/** A request whose card waits for a person. */
export interface Waiting {
  readonly run: Run
  readonly cardId: string
  readonly kind: Request["kind"]
  readonly takesReason: boolean
  readonly messageIds: ReadonlyArray<string>
  readonly isOpen: () => boolean
  /** Gives the toast. `tapped` is the message that carried the button. */
  readonly answer: (gesture: Gesture, tapped?: string) => Effect.Effect<string | undefined>
}

/** Finds the request that a tap or a message is meant for. */
export const answersTo = (queue: RunQueue) => {
  const waitingIn = (chat: string): ReadonlyArray<Waiting> =>
    queue
      .all()
      .filter(({ view }) => view.job.place.at.chat === chat)
      .flatMap(({ view: run, dispatch }) =>
        run.status.requests.filter(isWaiting).map((open) => ({
          run,
          cardId: cardId(open),
          kind: open.request.kind,
          takesReason: open.request.kind === "approval" && open.request.takesReason === true,
          messageIds: open.messageIds,
          isOpen: () => findCard(run.status, cardId(open)) !== undefined,
          answer: (gesture: Gesture, messageId?: string) =>
            Effect.map(dispatch(Input.Answered({ cardId: cardId(open), gesture, messageId })), ({ toast }) => toast),
        })),
      )

  return {
    waitingIn,
    withCard: (chat: string, id: string) => waitingIn(chat).find((waiting) => waiting.cardId === id),
    /**
     * The request that a message replies to, or else a question in its place. One that is aimed somewhere else, by a
     * directive or as a reply to another session's message, answers no question.
     */
    meantBy: ({ at, replyTo, text, attachments }: Message, origin: Origin | undefined, directed: boolean) => {
      const waiting = waitingIn(at.chat)
      const replied = waiting.find(
        ({ cardId: id, messageIds }) =>
          id === origin?.cardId || (replyTo !== undefined && messageIds.includes(replyTo.id)),
      )
      // A picture with no words is kept for the words that follow it.
      const saysNothing = text === "" && !attachments.some(({ kind }) => kind === "voice")
      if (replied || directed || saysNothing) return replied
      const isItsOwn = ({ job, status }: Run) =>
        !origin || origin.runId === job.id || (origin.sessionId !== undefined && origin.sessionId === status.sessionId)
      return waiting.find(({ run, kind }) => kind === "question" && sameAddress(run.job.place.at, at) && isItsOwn(run))
    },
  }
}
