import {
  type Address,
  type Button,
  type Content,
  duration,
  gist,
  italic,
  type Message,
  paragraphs,
  type RichText,
  sameAddress,
  splitText,
  Transport,
} from "@untether/chat"
import { Deferred, Duration, Effect, Exit, Schema } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import type { OutgoingMessage } from "../delivery/outgoing.ts"
import { newId } from "../ids.ts"
import { collection } from "../store/collection.ts"

/** `data` is the action alone: the request's own id is added to it. */
export type Keyboard = ReadonlyArray<ReadonlyArray<Button>>

export interface Decision<A> {
  readonly value: A
  /** Replaces the buttons. */
  readonly verdict: string
}

/** One thing put to a person. */
export interface Ask<A> {
  readonly envelope: Pick<OutgoingMessage, "to" | "replyTo" | "origin">
  readonly body: RichText
  /** How to answer, shown only while it is open. */
  readonly hint?: string | undefined
  readonly buttons: () => Keyboard
  /** A string is a toast: the ask stays open, and its buttons are drawn again. */
  readonly onTap: (action: string) => Decision<A> | string
  readonly onText: (text: string) => Decision<A>
  /** Any message typed in its scope answers it, not only a reply. */
  readonly takesAnyText?: boolean
  /** For when it cannot be shown at all. */
  readonly unreachable: A
}

interface Open {
  readonly at: Address
  readonly takesAnyText: boolean
  readonly messageIds: () => ReadonlyArray<string>
  readonly tap: (action: string) => Effect.Effect<string>
  readonly text: (text: string) => void
}

const FIRST_REMINDER = Duration.minutes(10)
const ROOM_FOR_VERDICT = 250

/** Puts things to people and waits, without expiry. Each is settled once, by a tap or text meant for it alone. */
export class Asking extends Effect.Service<Asking>()("untether/Asking", {
  effect: Effect.gen(function* () {
    const delivery = yield* Delivery
    const transport = yield* Transport
    const { limits } = transport
    const showing = yield* collection("asked", Schema.Null)
    const open = new Map<string, Open>()

    for (const { chat, key } of yield* showing.list())
      yield* delivery.removeButtons(chat, key, showing.remove(chat, key))

    /** Returns once the message is found to be gone, as with its topic. An edit that changes nothing tells. */
    const remind = Effect.fnUntraced(function* (to: Address, replyTo: string, content: () => Content) {
      for (let gap = FIRST_REMINDER, waited = gap; ; gap = Duration.times(gap, 2), waited = Duration.sum(waited, gap)) {
        yield* Effect.sleep(gap)
        const gone = yield* Effect.match(transport.edit(to.chat, replyTo, content(), "progress"), {
          onSuccess: () => false,
          onFailure: (error) => error._tag === "Refused" && ["message-gone", "topic-gone"].includes(error.reason),
        })
        if (gone) return
        const text = `⏳ Still waiting for you, after ${duration(Duration.toMillis(waited))}.`
        yield* Effect.flatten(delivery.say(to, text, { replyTo, ephemeral: true }))
      }
    })

    const ask = Effect.fnUntraced(function* <A>(spec: Ask<A>) {
      const { to } = spec.envelope
      const id = newId()
      const decided = yield* Deferred.make<A>()
      const parts = splitText(spec.body, { length: limits.length - ROOM_FOR_VERDICT, spans: limits.spans - 1 })
      const last = parts.at(-1) ?? spec.body
      const hinted = paragraphs(last, italic(spec.hint))
      const keyboard = () =>
        spec.buttons().map((row) => row.map((button) => ({ ...button, data: `ask:${button.data}:${id}` })))
      let messageIds: ReadonlyArray<string> = []
      let verdict = "⌛ No longer needed."

      const decide = (decision: Decision<A>) => {
        open.delete(id)
        verdict = gist(decision.verdict, ROOM_FOR_VERDICT - 50)
        Deferred.unsafeDone(decided, Exit.succeed(decision.value))
        return verdict
      }
      const tap = (action: string) => {
        const before = JSON.stringify(keyboard())
        const reaction = spec.onTap(action)
        if (typeof reaction !== "string") return Effect.succeed(decide(reaction))
        const [shown, buttons] = [messageIds.at(-1), keyboard()]
        const unchanged = shown === undefined || JSON.stringify(buttons) === before
        if (unchanged) return Effect.succeed(reaction)
        return Effect.as(
          delivery.background(transport.edit(to.chat, shown, { body: hinted, buttons }, "feedback")),
          reaction,
        )
      }
      const text = (typed: string) => void decide(spec.onText(typed))
      open.set(id, { at: to, takesAnyText: spec.takesAnyText ?? false, messageIds: () => messageIds, tap, text })
      yield* Effect.addFinalizer(() => Effect.sync(() => open.delete(id)))

      const messages = () =>
        parts.map((body, index) => ({
          ...spec.envelope,
          body: body === last ? hinted : body,
          buttons: body === last ? keyboard() : undefined,
          silent: index > 0,
          ephemeral: true,
        }))
      const retire = (shown: string) =>
        delivery.revise(to.chat, shown, { body: paragraphs(last, verdict) }, showing.remove(to.chat, shown))
      const shown = Effect.gen(function* () {
        for (;;) {
          const receipt = yield* Effect.acquireRelease(delivery.post(...messages()), (sent) =>
            delivery.background(Effect.flatMap(sent, (ids) => Effect.forEach(ids.slice(-1), retire))),
          )
          messageIds = yield* receipt
          const withButtons = messageIds.at(-1)
          if (withButtons === undefined) return spec.unreachable
          yield* showing.set(to.chat, withButtons, null)
          yield* remind(to, withButtons, () => ({ body: hinted, buttons: keyboard() }))
        }
      })
      return yield* Effect.raceFirst(Deferred.await(decided), shown)
    }, Effect.scoped)

    return {
      ask,
      /** Returns the toast. */
      tap: (id: string, action: string, chat: string): Effect.Effect<string> =>
        Effect.suspend(() => {
          const found = open.get(id)
          return found?.at.chat === chat
            ? found.tap(action)
            : Effect.succeed("That request has been settled, or has lapsed.")
        }),
      /** Hands a typed message to the ask that it is meant for, and says which way it went. */
      offerText: ({ at, replyTo, text }: Message) =>
        Effect.sync(() => {
          const here = [...open.values()].filter((each) => each.at.chat === at.chat)
          const meant =
            here.find((each) => replyTo !== undefined && each.messageIds().includes(replyTo.id)) ??
            here.find((each) => each.takesAnyText && sameAddress(each.at, at))
          meant?.text(text)
          return meant && (meant.takesAnyText ? ("answer" as const) : ("reason" as const))
        }),
    }
  }),
}) {}
