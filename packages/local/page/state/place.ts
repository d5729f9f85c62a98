// Which topic is open, and which message to bring into view.
import { batch, computed, effect, signal, untracked } from "@preact/signals"
import { hashOf, type Place, placeOf } from "../../src/page-rules.ts"
import { type Message, messages, news, topicName } from "./chat.ts"
import { connection } from "./connection.ts"

const RESULT_WITHIN_MILLISECONDS = 15_000

export const openTopic = signal<string | undefined>(undefined)
export const inTopic = computed(() => messages.value.filter(({ topic }) => topic === openTopic.value))
export const atEnd = signal(true)

/** With no message, the newest end. `pointed` means that the person asked for that very one. */
export const target = signal<{ readonly message?: string | undefined; readonly pointed?: boolean } | undefined>(
  undefined,
)

const show = ({ topic, message }: Place) =>
  batch(() => {
    openTopic.value = topic
    target.value = { message, pointed: true }
  })

export const go = (place: Place) => {
  if (place.topic !== openTopic.value) history.pushState(null, "", hashOf({ topic: place.topic }))
  show(place)
}

export const goTo = ({ topic, id }: Message) => go({ topic, message: id })

let tapped: { readonly id: string; readonly at: number } | undefined

/** What a tap brings is to be shown, however far up the button was. */
export const expectResult = ({ id }: Message) => {
  tapped = { id, at: Date.now() }
}

/** A long message is shown from its start. Someone who has scrolled up is left there, unless they asked for it. */
const followNews = ({ unseen, edited }: typeof news.value) => {
  const asked = tapped && Date.now() - tapped.at < RESULT_WITHIN_MILLISECONDS ? tapped.id : undefined
  const next =
    unseen.find(({ topic }) => topic === openTopic.value && (asked || atEnd.value)) ??
    edited.find(({ id }) => id === asked)
  if (!next) return
  tapped = undefined
  target.value = { message: next.id }
}

export const followPlace = () => {
  const read = () => show(placeOf(location.hash) ?? {})
  read()
  addEventListener("hashchange", read)
  effect(() => {
    const latest = news.value
    untracked(() => followNews(latest))
  })
  effect(() => {
    if (connection.value !== "open" || topicName(openTopic.value) !== undefined) return
    history.replaceState(null, "", "/")
    show({})
  })
}
