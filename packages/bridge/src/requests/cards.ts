import {
  type Address,
  Content,
  code,
  collapsed,
  duration,
  gist,
  inline,
  join,
  lines,
  paragraphs,
  renderMarkdown,
  rich,
  splitText,
  Transport,
  untappable,
} from "@untether/chat"
import type { Request } from "@untether/core"

import { Deferred, Duration, Effect, Schema } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import type { OutgoingMessage } from "../delivery/outgoing.ts"
import { Spool } from "../delivery/spool.ts"
import { collection } from "../store/collection.ts"
import { approvalDocuments } from "./approval.ts"
import { cardId, cardOf, type OpenRequest, waitingFor } from "./open-request.ts"

const FIRST_REMINDER = Duration.minutes(10)
/** For the hint, which is longest with "More…" open. */
const ROOM = { length: 700, spans: 8 }

/** The card that a button belongs to, by the button's data. */
export const cardOfButton = (data: string): string | undefined => /^ask:(?!reason:)[^:]+:(.+)$/.exec(data)?.[1]

/** Whose request it is, and where its card goes. */
export interface Asker extends Pick<OutgoingMessage, "to" | "replyTo" | "origin"> {
  readonly engine: string
}

const hasTabbedCode = (markdown: string) => {
  const { text, spans } = renderMarkdown(markdown)
  return spans.some(
    ({ style, offset, length }) => style === "pre" && text.slice(offset, offset + length).includes("\t"),
  )
}

/** What a card cannot show as it was written goes ahead of it as files. */
const documentsOf = (request: Request, limits: Transport["Type"]["limits"]) => {
  if (request.kind === "approval") return approvalDocuments(request, limits)
  const text = request.kind === "plan" ? request.text : (request.questions[0]?.text ?? "")
  return limits.losesTabs && hasTabbedCode(text) ? [{ name: `${request.kind}-with-tabs.md`, text }] : []
}

/** Draws requests in a chat. What a tap does to one is for its run to say. */
export class Cards extends Effect.Service<Cards>()("untether/Cards", {
  effect: Effect.gen(function* () {
    const delivery = yield* Delivery
    const transport = yield* Transport
    const spool = yield* Spool
    const { limits } = transport
    /** Cards that are settled, and what each is still to become. With nothing, it only loses its buttons. */
    const settled = yield* collection("asked", Schema.NullOr(Content))
    /** By card, the receipt of one that is on its way. */
    const sending = new Map<string, Deferred.Deferred<ReadonlyArray<string>>>()

    const rewrite = (chat: string, id: string, content: Content | null) =>
      content
        ? delivery.revise(chat, id, content, settled.remove(chat, id))
        : delivery.removeButtons(chat, id, settled.remove(chat, id))
    for (const { chat, key, value } of yield* settled.list()) yield* rewrite(chat, key, value)

    const layOut = (engine: string, open: OpenRequest) => {
      const { body, summary, hint, buttons } = cardOf(engine, open, limits)
      const desk = open.desk !== undefined && inline("🖥 At the desk · ", code(gist(open.desk, 120)))
      const parts = splitText(paragraphs(desk, body), {
        ...limits,
        length: limits.length - ROOM.length,
        spans: limits.spans - ROOM.spans,
      })
      const last = parts.at(-1) ?? body
      const keyboard = buttons.map((row) =>
        row.map((button) =>
          button.data.includes(":") ? button : { ...button, data: `ask:${button.data}:${cardId(open)}` },
        ),
      )
      return {
        leading: parts.slice(0, -1),
        // A plan that came in parts keeps its last, since the others stay as they are.
        remains: open.request.kind === "plan" && parts.length > 1 ? lines("the plan", collapsed(last.text)) : summary,
        content: {
          body: paragraphs(last, hint),
          buttons: keyboard,
          role: open.late ? undefined : ("request" as const),
        },
      }
    }

    /** Gives the ids of its messages once they have arrived, or none if they could not. */
    const show = Effect.fnUntraced(function* ({ engine, to, replyTo, origin }: Asker, open: OpenRequest) {
      const envelope = { to, replyTo, origin: { ...origin, cardId: cardId(open) } }
      const arrived = yield* Deferred.make<ReadonlyArray<string>>()
      sending.set(cardId(open), arrived)
      return yield* Effect.gen(function* () {
        for (const { name, text } of documentsOf(waitingFor(open), limits)) {
          const file = yield* Effect.orDie(spool.text(name, text))
          yield* delivery.post({ ...envelope, body: rich(""), file, silent: true, ephemeral: true })
        }
        const { leading, content } = layOut(engine, open)
        const parts = [...leading.map((body) => ({ body })), content]
        return yield* yield* delivery.post(
          ...parts.map((part, at) => ({ ...envelope, ...part, silent: at > 0, ephemeral: true })),
        )
      }).pipe(
        Effect.catchAllDefect((defect) => Effect.as(Effect.logError(defect), [])),
        Effect.tap((ids) => Deferred.succeed(arrived, ids)),
      )
    })

    /** Acts on the message with the buttons, once that has arrived. */
    const onCard = (open: OpenRequest, act: (id: string) => Effect.Effect<void>) => {
      const onLast = (ids: ReadonlyArray<string>) => Effect.forEach(ids.slice(-1), act, { discard: true })
      const onItsWay = sending.get(cardId(open))
      return onItsWay && open.messageIds.length === 0
        ? delivery.background(Effect.flatMap(onItsWay, onLast))
        : onLast(open.messageIds)
    }

    const retire = ({ engine, to }: Asker, open: OpenRequest, verdict: string) =>
      Effect.suspend(() => {
        const content = { body: join(" · ", [untappable(verdict), layOut(engine, open).remains]) }
        const settle = onCard(open, (id) =>
          Effect.zipRight(settled.set(to.chat, id, content), rewrite(to.chat, id, content)),
        )
        sending.delete(cardId(open))
        return settle
      })

    /** Returns once the card is found to be gone, as with its topic. An edit that changes nothing tells. */
    const remind = Effect.fnUntraced(function* (engine: string, to: Address, current: () => OpenRequest) {
      for (let gap = FIRST_REMINDER, waited = gap; ; gap = Duration.times(gap, 2), waited = Duration.sum(waited, gap)) {
        yield* Effect.sleep(gap)
        const replyTo = current().messageIds.at(-1) ?? ""
        const gone = yield* Effect.match(
          transport.edit(to.chat, replyTo, layOut(engine, current()).content, "progress"),
          {
            onSuccess: () => false,
            onFailure: (error) => error._tag === "Refused" && ["message-gone", "topic-gone"].includes(error.reason),
          },
        )
        if (gone) return
        const text = `⏳ Still waiting for you, after ${duration(Duration.toMillis(waited))}.`
        yield* Effect.flatten(delivery.say(to, text, { replyTo, ephemeral: true }))
      }
    })

    return {
      show,
      remind,
      /** Shrinks a card to its verdict, even if a restart comes between. */
      retire,
      redraw: ({ engine, to }: Asker, open: OpenRequest) =>
        onCard(open, (id) => delivery.background(transport.edit(to.chat, id, layOut(engine, open).content, "answer"))),
    }
  }),
}) {}
