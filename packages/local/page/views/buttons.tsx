import type { Button } from "@untether/chat"
import { useState } from "preact/hooks"
import { isLive } from "../../src/roles.ts"
import type { Message } from "../state/chat.ts"
import { perform } from "../state/connection.ts"
import { expectResult } from "../state/place.ts"

/** Give it its `data` as its key, so that the focus never passes to a button that takes its place. */
export const TapButton = ({ message, button: { label, data, style } }: { message: Message; button: Button }) => {
  const [busy, setBusy] = useState(false)
  const tap = async () => {
    if (busy) return
    setBusy(true)
    if (!isLive(message)) expectResult(message)
    await perform({ _tag: "Tap", message: message.id, data })
    setBusy(false)
  }
  return (
    <button type="button" class={`action ${style ?? ""}`} data-steady={data} aria-busy={busy} onClick={tap}>
      {label}
    </button>
  )
}

export const Keyboard = ({ message, without }: { message: Message; without: Button | undefined }) => {
  const rows = message.buttons
    .map((row) => row.filter((button) => button !== without))
    .filter(({ length }) => length > 0)
  return rows.length === 0 ? null : (
    <div class="keyboard">
      {rows.map((row) => (
        <div>
          {row.map((button) => (
            <TapButton key={button.data} message={message} button={button} />
          ))}
        </div>
      ))}
    </div>
  )
}
