import { Fragment } from "preact"
import { useLayoutEffect, useRef, useState } from "preact/hooks"
import { type Message, messagesById } from "../state/chat.ts"
import { NO_DRAFT } from "../state/drafts.ts"
import { send, unsent } from "../state/outbox.ts"
import { atEnd, go, inTopic, openTopic, target } from "../state/place.ts"
import { measureButtons } from "../state/steady.ts"
import { pinned } from "./bars.tsx"
import { IconButton } from "./icon.tsx"
import { MessageView, UnsentView } from "./message.tsx"
import { useKeptSelection } from "./selection.ts"

const SHOWN_AT_ONCE = 100
const NEAR_END_PIXELS = 40
const AT_END_PIXELS = 2
const SUGGESTIONS = ["Find and fix the failing test", "/help"]
const DAY = new Intl.DateTimeFormat([], { weekday: "long", day: "numeric", month: "long" })

const dayOf = (message: Message | undefined) => new Date(message?.sentAt ?? Date.now()).toDateString()

const Welcome = () => (
  <section class="welcome">
    <img src="icon.svg" alt="" width="56" height="56" />
    <h2>Give your agent a task</h2>
    <p>Watch it work, answer its questions, approve what it runs and review what it changed.</p>
    {SUGGESTIONS.map((text) => (
      <button type="button" class="action" data-steady={text} onClick={() => send({ ...NO_DRAFT, text })}>
        {text}
      </button>
    ))}
  </section>
)

/** A reply to the message before, or to the person's latest, needs no quote. */
const parentOf = (all: ReadonlyArray<Message>, index: number) => {
  const { replyTo = "", fromBot = false } = all[index] ?? {}
  const latestOwn = all.findLast((each, at) => at < index && !each.fromBot)
  return fromBot && [all[index - 1]?.id, latestOwn?.id].includes(replyTo) ? undefined : messagesById.value.get(replyTo)
}

/** One topic's messages. The scroller runs in reverse, so 0 is its newest end and it stays there as messages grow. */
export const Conversation = () => {
  const all = inTopic.value
  const pending = unsent.value.filter(({ topic }) => topic === openTopic.value)
  const wanted = target.value
  const scroller = useRef<HTMLDivElement>(null)
  const timeBefore = (index: number) => (index > SHOWN_AT_ONCE ? (all[index - SHOWN_AT_ONCE]?.sentAt ?? 0) : 0)
  const [shownSince, setShownSince] = useState(() => timeBefore(all.length))
  const since = Math.min(shownSince, all.find(({ id }) => id === wanted?.message)?.sentAt ?? shownSince)
  const first = Math.max(
    0,
    all.findIndex(({ sentAt }) => sentAt >= since),
  )

  useKeptSelection()

  // Someone who scrolls leaves the end at once, or each new line would pull them back before they got clear of it.
  const byHand = useRef(false)
  const noteHand = () => {
    byHand.current = true
  }
  const noteEnd = () => {
    atEnd.value = (scroller.current?.scrollTop ?? 0) > -(byHand.current ? AT_END_PIXELS : NEAR_END_PIXELS)
  }
  useLayoutEffect(() => {
    if (!wanted) return
    byHand.current = false
    const element = document.getElementById(`message-${wanted.message}`)
    if (element) element.scrollIntoView({ block: "start" })
    else scroller.current?.scrollTo({ top: 0 })
    if (wanted.pointed) element?.focus({ preventScroll: true })
    measureButtons()
    noteEnd()
    setShownSince(since)
    target.value = undefined
  })
  useLayoutEffect(() => {
    // Sizes change with no change to the document too, as when a picture loads or the window is resized.
    const resizes = new ResizeObserver(() => {
      if (atEnd.value) scroller.current?.scrollTo({ top: 0 })
      measureButtons()
    })
    for (const element of [scroller.current, scroller.current?.firstElementChild]) if (element) resizes.observe(element)
    return () => resizes.disconnect()
  }, [])

  return (
    <div class="conversation">
      <div class="scroller" ref={scroller} onScroll={noteEnd} onWheel={noteHand} onTouchMove={noteHand}>
        <div role="log" aria-live="off" aria-label="Messages">
          {first > 0 && (
            <button type="button" class="action earlier" onClick={() => setShownSince(timeBefore(first))}>
              Show earlier messages
            </button>
          )}
          {all.slice(first).map((message, at) => (
            <Fragment key={message.replaces ?? message.id}>
              {dayOf(message) !== dayOf(all[first + at - 1]) && <p class="day">{DAY.format(message.sentAt)}</p>}
              <MessageView
                message={message}
                parent={parentOf(all, first + at)}
                pinned={pinned.value?.message === message ? pinned.value.button : undefined}
              />
            </Fragment>
          ))}
          {pending.map((message) => (
            <UnsentView key={message.sendId} message={message} />
          ))}
          {pending.length === 0 && all.every(({ role }) => role === "greeting") && <Welcome />}
        </div>
      </div>
      {!atEnd.value && (
        <IconButton icon="down" label="Go to the newest message" onClick={() => go({ topic: openTopic.value })}>
          {all.some(({ unread }) => unread) && <i class="dot" />}
        </IconButton>
      )}
    </div>
  )
}
