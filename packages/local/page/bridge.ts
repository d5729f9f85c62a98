import type { Act, Outcome, Sync } from "../src/protocol.ts"
import { byId } from "./dom.ts"

const TOAST_MILLISECONDS = 5000

export const toast = (text: string) => {
  const place = byId("toast", HTMLElement)
  const words = new Text(text)
  place.replaceChildren(words)
  setTimeout(() => words.remove(), TOAST_MILLISECONDS)
}

/** Gives nothing if the act was refused or did not arrive. The person has then been told why. */
export const post = async (act: typeof Act.Encoded): Promise<Outcome | undefined> => {
  try {
    const response = await fetch("act", { method: "POST", body: JSON.stringify(act) })
    const outcome: Outcome = await response.json()
    if (outcome.notice) toast(outcome.notice)
    return response.ok ? outcome : undefined
  } catch {
    toast("untether did not answer. Try again once it is back.")
  }
}

export const listen = (onSync: (sync: Sync) => void) => {
  const banner = byId("connection", HTMLElement)
  const source = new EventSource("events")
  source.onmessage = ({ data }) => {
    banner.textContent = ""
    onSync(JSON.parse(data))
  }
  source.onerror = () => {
    // The browser tries again by itself, unless it was turned away.
    const words =
      source.readyState === EventSource.CLOSED
        ? "untether has restarted. Open the new address that it printed."
        : "untether has stopped or cannot be reached. Reconnecting…"
    if (banner.textContent !== words) banner.textContent = words
  }
}
