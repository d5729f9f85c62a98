import { overLimit } from "../src/message-limits.ts"
import type { PageMessage } from "../src/protocol.ts"
import { post, toast } from "./bridge.ts"
import { byId, make } from "./dom.ts"
import { makeMenu } from "./menu.ts"
import { author, excerpt } from "./message.ts"

const encode = (file: File) =>
  new Promise<{ name: string; mimeType: string; bytes: string }>((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () =>
      resolve({ name: file.name, mimeType: file.type, bytes: String(reader.result).split(",")[1] ?? "" })
    reader.onerror = reject
    reader.readAsDataURL(file)
  })

export const makeComposer = (topic: () => string | undefined, onSent: () => void) => {
  const form = byId("composer", HTMLFormElement)
  const text = byId("text", HTMLTextAreaElement)
  const picker = byId("picker", HTMLInputElement)
  let files: ReadonlyArray<File> = []
  let replyTo: PageMessage | undefined
  let sending = Promise.resolve()

  const draftKey = () => `draft:${topic() ?? ""}`
  const typed = () => {
    text.style.height = "auto"
    text.style.height = `${text.scrollHeight}px`
    menu.filter()
    sessionStorage.setItem(draftKey(), text.value)
  }
  const write = (value: string) => {
    text.value = value
    text.focus()
    typed()
  }
  const menu = makeMenu(text, write)

  const chip = (label: string, undo: string, onclick: () => void) =>
    make("p", {}, make("span", {}, label), make("button", { type: "button", ariaLabel: undo, onclick }, "×"))
  const hold = (reply: PageMessage | undefined, attached: ReadonlyArray<File>) => {
    replyTo = reply
    files = attached
    const without = (file: File) => attached.filter((other) => other !== file)
    byId("extras", HTMLElement).replaceChildren(
      ...(reply
        ? [chip(`Replying to ${author(reply)}: ${excerpt(reply)}`, "Cancel reply", () => hold(undefined, attached))]
        : []),
      ...attached.map((file) => chip(file.name, `Remove ${file.name}`, () => hold(reply, without(file)))),
    )
    text.focus()
  }
  const fits = (attached: ReadonlyArray<File>) => {
    const problem = overLimit(
      text.value,
      attached.map(({ size }) => size),
    )
    if (problem) toast(problem)
    return !problem
  }
  const attach = (more: FileList | null | undefined) => {
    const all = [...files, ...(more ?? [])]
    if (fits(all)) hold(replyTo, all)
  }

  const send = () => {
    const draft = { text: text.value.trim(), topic: topic(), replyTo, files }
    if ((draft.text === "" && files.length === 0) || !fits(files)) return
    write("")
    hold(undefined, [])
    // One at a time, so that a short message cannot overtake the files that it is about.
    sending = sending.then(async () => {
      const sent = await Promise.all(draft.files.map(encode)).then(
        (files) => post({ _tag: "Say", ...draft, replyTo: draft.replyTo?.id, files }),
        () => toast("A file could not be read. Remove it, then send again."),
      )
      if (sent) return onSent()
      write([draft.text, text.value].filter(Boolean).join("\n"))
      hold(replyTo ?? draft.replyTo, [...draft.files, ...files])
    })
  }

  form.onsubmit = (event) => {
    event.preventDefault()
    send()
  }
  text.oninput = typed
  text.onkeydown = (event) => {
    if (event.isComposing) return
    if (menu.press(event)) event.preventDefault()
    else if (event.key === "Escape") hold(undefined, files)
    else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault()
      send()
    }
  }
  text.onpaste = ({ clipboardData }) => attach(clipboardData?.files)
  byId("attach", HTMLButtonElement).onclick = () => picker.click()
  picker.onchange = () => {
    attach(picker.files)
    picker.value = ""
  }
  document.ondragover = (event) => event.preventDefault()
  document.ondrop = (event) => {
    if (!event.dataTransfer?.files.length) return
    event.preventDefault()
    attach(event.dataTransfer.files)
  }

  return {
    offer: menu.offer,
    reply: (message: PageMessage) => hold(message, files),
    suggest: (words: string) => {
      write(words)
      send()
    },
    /** Takes up the draft of the topic now in view. */
    resume: () => {
      hold(undefined, files)
      write(sessionStorage.getItem(draftKey()) ?? "")
    },
  }
}
