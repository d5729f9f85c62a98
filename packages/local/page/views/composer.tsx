import { fileSize } from "@untether/core/text"
import { createRef } from "preact"
import { useEffect, useLayoutEffect, useRef } from "preact/hooks"
import { isWaiting } from "../../src/roles.ts"
import { author, excerpt, messagesById } from "../state/chat.ts"
import { attach, draft, fits, NO_DRAFT, revise } from "../state/drafts.ts"
import { send } from "../state/outbox.ts"
import { openTopic } from "../state/place.ts"
import { useCommandPicker } from "./command-picker.tsx"
import { Icon, IconButton } from "./icon.tsx"

const box = createRef<HTMLTextAreaElement>()
export const focusComposer = () => box.current?.focus()

const submit = () => {
  const message = { ...draft.value, text: draft.value.text.replace(/^\s*\n/, "").trimEnd() }
  if ((message.text === "" && message.files.length === 0) || !fits(message)) return
  revise(NO_DRAFT)
  send(message)
}

/** Files can be dropped anywhere on the page. */
const acceptDrops = () => {
  const take = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return
    event.preventDefault()
    if (event.type === "drop") void attach([...event.dataTransfer.files])
  }
  document.ondragover = take
  document.ondrop = take
}

/** Cells copied from a spreadsheet come as both text and a picture of it, and the text is what is meant. */
const paste = (event: ClipboardEvent) => {
  const { files = [], types = [] } = event.clipboardData ?? {}
  if (files.length === 0 || (types.includes("text/html") && event.clipboardData?.getData("text/plain"))) return
  event.preventDefault()
  void attach([...files])
}

export const Composer = () => {
  const { text, replyTo, files } = draft.value
  const parent = messagesById.value.get(replyTo ?? "")
  const picker = useCommandPicker()
  const chooser = useRef<HTMLInputElement>(null)

  useEffect(acceptDrops, [])
  // On a phone, the focus would bring up a keyboard over what the person came to read.
  useLayoutEffect(() => {
    if (matchMedia("(hover: hover)").matches && !document.activeElement?.closest("article")) focusComposer()
  }, [openTopic.value])
  useLayoutEffect(() => {
    const { current } = box
    if (!current) return
    current.style.height = "auto"
    current.style.height = `${current.scrollHeight}px`
  }, [text])

  const press = (event: KeyboardEvent) => {
    if (event.isComposing) return
    if (picker.press(event)) event.preventDefault()
    else if (event.key === "Escape") revise({ replyTo: undefined })
    else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault()
      submit()
    }
  }

  return (
    <div class="composer">
      {picker.list}
      {parent && (
        <p class="replying">
          <Icon name="reply" />
          <span>
            <b>{isWaiting(parent) ? "Answering" : `Replying to ${author(parent)}`}</b> {excerpt(parent)}
          </span>
          <IconButton icon="close" label="Cancel reply" onClick={() => revise({ replyTo: undefined })} />
        </p>
      )}
      {files.length > 0 && (
        <ul class="attached" aria-label="Attached files">
          {files.map((file) => (
            <li>
              <span title={file.name}>{file.name}</span>
              <small>{fileSize(file.size)}</small>
              <IconButton
                icon="close"
                label={`Remove ${file.name}`}
                onClick={() => revise({ files: files.filter((other) => other !== file) })}
              />
            </li>
          ))}
        </ul>
      )}
      <div class="entry">
        <IconButton
          icon="slash"
          label="Commands"
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => {
            focusComposer()
            picker.turn(picker.list ? "closed" : "all")
          }}
        />
        <textarea
          ref={box}
          rows={1}
          placeholder="Message"
          aria-label="Message"
          aria-autocomplete="list"
          aria-controls={picker.list && "commands"}
          aria-activedescendant={picker.activeId}
          value={text}
          onInput={({ currentTarget }) => {
            revise({ text: currentTarget.value })
            picker.turn("matching")
          }}
          onKeyDown={press}
          onPaste={paste}
          onBlur={() => picker.turn("closed")}
        />
        <input
          ref={chooser}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            void attach([...(currentTarget.files ?? [])])
            currentTarget.value = ""
            focusComposer()
          }}
        />
        <IconButton icon="attach" label="Attach files" onClick={() => chooser.current?.click()} />
        <IconButton icon="up" label="Send" class="icon send" onClick={submit} />
      </div>
    </div>
  )
}
