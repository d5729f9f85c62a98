import type { PageFile, PageMessage } from "../src/protocol.ts"
import { post } from "./bridge.ts"
import { drawer, make } from "./dom.ts"
import { format, plainText } from "./formatting.ts"

export const author = ({ fromBot }: PageMessage) => (fromBot ? "untether" : "You")

export const gist = ({ body, files }: PageMessage) => plainText(body) || files.map(({ name }) => name).join(", ")

export const excerpt = (message: PageMessage) => gist(message).slice(0, 120)

const sizeOf = (bytes: number) =>
  bytes < 1024
    ? `${bytes} B`
    : bytes < 2 ** 20
      ? `${Math.round(bytes / 1024)} KB`
      : `${(bytes / 2 ** 20).toFixed(1)} MB`

const attachment = ({ id, name, size, picture }: PageFile) => {
  const href = `files/${id}`
  if (picture) return make("a", { href, target: "_blank", className: "picture" }, make("img", { src: href, alt: name }))
  return make("a", { href, download: name, className: "file" }, make("b", {}, name), make("small", {}, sizeOf(size)))
}

const keyboardButton = (message: string, { label, data, style }: PageMessage["buttons"][number][number]) => {
  const button = make("button", { className: style ?? "" }, label)
  button.onclick = async () => {
    if (button.ariaBusy) return
    button.ariaBusy = "true"
    await post({ _tag: "Tap", message, data })
    button.ariaBusy = null
  }
  return button
}

const repliedTo = (parent: PageMessage) => {
  const reveal = () => document.getElementById(`message-${parent.id}`)?.focus()
  const label = make("span", { className: "unseen" }, "In reply to ")
  return make(
    "button",
    { className: "parent", onclick: reveal },
    label,
    make("b", {}, author(parent)),
    " ",
    excerpt(parent),
  )
}

/** One message on the page, redrawn part by part as it is edited. */
export const messageView = (
  first: PageMessage,
  parent: PageMessage | undefined,
  onReply: (to: PageMessage) => void,
) => {
  let message = first
  const body = make("div", { className: "body" })
  const keyboard = make("div", { className: "keyboard" })
  const sent = new Date(first.sentAt)
  const footer = make(
    "footer",
    {},
    make("button", { className: "reply", onclick: () => onReply(message) }, "Reply"),
    make("time", { dateTime: sent.toISOString() }, sent.toLocaleTimeString([], { timeStyle: "short" })),
  )
  const element = make(
    "article",
    { id: `message-${first.id}`, className: first.fromBot ? "theirs" : "mine", ariaLabel: author(first), tabIndex: -1 },
    make("div", { className: "bubble" }, parent && repliedTo(parent), ...first.files.map(attachment), body, footer),
    keyboard,
  )
  const drawBody = drawer(body, format)
  const drawKeyboard = drawer(keyboard, (rows: PageMessage["buttons"]) =>
    rows.map((row) => make("div", {}, ...row.map((button) => keyboardButton(first.id, button)))),
  )
  return {
    element,
    message: () => message,
    update: (next: PageMessage) => {
      const focused = keyboard.querySelector(":focus")
      message = next
      drawBody(next.body)
      drawKeyboard(next.buttons)
      // The next key press must not land on another button that has taken this one's place.
      if (focused && !focused.isConnected) element.focus({ preventScroll: true })
    },
  }
}
export type MessageView = ReturnType<typeof messageView>
