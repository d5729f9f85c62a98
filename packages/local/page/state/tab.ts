import { computed, effect, signal } from "@preact/signals"
import { messages, topicName, waiting } from "./chat.ts"
import { openTopic } from "./place.ts"

export const tabShown = signal(!document.hidden)

const title = computed(() => {
  const { length } = waiting.value
  const mark = length > 0 ? `(${length}) Waiting · ` : messages.value.some(({ unread }) => unread) ? "• " : ""
  const name = openTopic.value && topicName(openTopic.value)
  return `${mark}${name ? `${name} · ` : ""}untether`
})
const icon = computed(() => (waiting.value.length > 0 ? "icon-waiting.svg" : "icon.svg"))

/** The title and the icon tell someone who is in another tab that they are needed. */
export const keepTab = () => {
  document.addEventListener("visibilitychange", () => {
    tabShown.value = !document.hidden
  })
  effect(() => {
    document.title = title.value
  })
  effect(() => document.querySelector("link[rel=icon]")?.setAttribute("href", icon.value))
}
