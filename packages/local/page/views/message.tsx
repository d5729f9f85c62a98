import type { Button } from "@untether/chat"
import { useEffect, useMemo, useRef } from "preact/hooks"
import { toMarkup } from "../../src/markup.ts"
import { isWaiting } from "../../src/roles.ts"
import { author, excerpt, type Message } from "../state/chat.ts"
import { connection, post } from "../state/connection.ts"
import { revise } from "../state/drafts.ts"
import { type Outgoing, sending, takeBack } from "../state/outbox.ts"
import { tabShown } from "../state/tab.ts"
import { Attachment } from "./attachment.tsx"
import { Keyboard } from "./buttons.tsx"
import { focusComposer } from "./composer.tsx"
import { Icon } from "./icon.tsx"
import { linked, PlaceLink } from "./link.tsx"
import { Folded, format } from "./rich-text.tsx"

const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "short" })

/** Gives the ref for a message's element, and marks the message as read once that has been on the screen. */
const useRead = ({ id, unread }: Message) => {
  const element = useRef<HTMLElement>(null)
  const isDue = unread && tabShown.value && connection.value === "open"
  useEffect(() => {
    if (!isDue || !element.current) return
    const observer = new IntersectionObserver((entries) => {
      if (entries.some(({ isIntersecting }) => isIntersecting)) void post({ _tag: "Read", upTo: id })
    })
    observer.observe(element.current)
    return () => observer.disconnect()
  }, [isDue, id])
  return element
}

const bodyOf = (message: Message) => {
  if (!message.fromBot) return linked(message.text)
  const markup = toMarkup(message)
  const [first, ...rest] = markup
  if (typeof first !== "string" || !(message.role === "answer" || message.role === "progress")) return format(markup)
  const [state = ""] = first.split("\n", 1)
  return (
    <>
      <p class="state">{state}</p>
      {format([first.slice(state.length).replace(/^\n+/, ""), ...rest])}
    </>
  )
}

interface Props {
  readonly message: Message
  /** What it replies to, unless that goes without saying. */
  readonly parent: Message | undefined
  /** A button of its own that is shown elsewhere. */
  readonly pinned: Button | undefined
}

const Article = ({ message, parent, pinned }: Props) => {
  const { id, text, fromBot, role, files, droppedFiles, sentAt } = message
  const element = useRead(message)
  const body = useMemo(() => bodyOf(message), [message])
  const frame = { id: `message-${id}`, ref: element, "aria-label": author(message), tabIndex: -1 }
  const reply = () => {
    revise({ replyTo: id })
    focusComposer()
  }

  if (role === "greeting")
    return (
      <article {...frame} class="greeting body">
        <Folded text={text} open={text.includes("⚠️")}>
          {body}
        </Folded>
      </article>
    )
  return (
    <article {...frame} class={fromBot ? `theirs ${isWaiting(message) ? "waiting" : ""}` : "mine"} data-role={role}>
      {isWaiting(message) && <p class="flag">Waiting for you</p>}
      {parent && (
        <PlaceLink class="parent" to={{ topic: parent.topic, message: parent.id }}>
          <span class="unseen">In reply to </span>
          <b>{author(parent)}</b> {excerpt(parent)}
        </PlaceLink>
      )}
      {files.map((file) => (
        <Attachment key={file.id} file={file} />
      ))}
      {droppedFiles && <p class="aside">No longer kept: {droppedFiles.join(", ")}</p>}
      <div class="body">{body}</div>
      <Keyboard message={message} without={pinned} />
      <footer>
        <time dateTime={new Date(sentAt).toISOString()}>{CLOCK.format(sentAt)}</time>
        <button type="button" onClick={reply}>
          <Icon name="reply" />
          Reply
        </button>
      </footer>
    </article>
  )
}

/** Drawn again only when it changes, and not for each word that is added to another. */
export const MessageView = (props: Props) =>
  useMemo(() => <Article {...props} />, [props.message, props.parent, props.pinned])

export const UnsentView = ({ message }: { message: Outgoing }) => {
  const share = sending.value?.sendId === message.sendId ? sending.value.share : undefined
  return (
    <article class="mine unsent" aria-label="You, not yet sent">
      {message.files.length > 0 && <p class="aside">{message.files.map(({ name }) => name).join(", ")}</p>}
      <div class="body">{message.text}</div>
      <footer>
        {share === undefined ? "Waiting to send" : "Sending"}
        {share !== undefined && message.files.length > 0 && <progress aria-label="Upload" value={share} />}
        {connection.value === "lost" && share === undefined && (
          <button type="button" onClick={() => takeBack(message)}>
            Edit
          </button>
        )}
      </footer>
    </article>
  )
}
