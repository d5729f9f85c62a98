import { effect, signal } from "@preact/signals"
import { messages, topicName, waiting } from "./chat.ts"
import { openTopic } from "./place.ts"

export const tabShown = signal(!document.hidden)

/** The title and the icon tell someone who is in another tab that they are needed. */
export const keepTab = () => {
  document.addEventListener("visibilitychange", () => {
    tabShown.value = !document.hidden
  })
  effect(() => {
    const { length } = waiting.value
    const mark = length > 0 ? `(${length}) Waiting · ` : messages.value.some(({ unread }) => unread) ? "• " : ""
    const name = openTopic.value && topicName(openTopic.value)
    document.title = `${mark}${name ? `${name} · ` : ""}untether`
    const icon = document.querySelector("link[rel=icon]")
    const href = length > 0 ? "icon-waiting.svg" : "icon.svg"
    if (icon?.getAttribute("href") !== href) icon?.setAttribute("href", href)
  })
}
