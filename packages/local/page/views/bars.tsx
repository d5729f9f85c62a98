// What stays in view, wherever the person has scrolled to.
import { computed } from "@preact/signals"
import { useState } from "preact/hooks"
import { isLive } from "../../src/roles.ts"
import { excerpt, topicName, waiting } from "../state/chat.ts"
import { connection } from "../state/connection.ts"
import { goTo, inTopic, openTopic } from "../state/place.ts"
import { TapButton } from "./buttons.tsx"
import { Icon } from "./icon.tsx"

const runs = computed(() => inTopic.value.filter((message) => message.role === "progress" && isLive(message)))

/** The oldest run of the open topic, and the button that stops it. */
export const pinned = computed(() => {
  const [message] = runs.value
  const button = message?.buttons.flat().at(-1)
  return message && button && { message, button }
})

export const RunBar = () => {
  if (!pinned.value) return null
  const { message, button } = pinned.value
  const isStill = connection.value !== "open" || waiting.value.some(({ topic }) => topic === message.topic)
  return (
    <section class="run" aria-label="Current run">
      <button type="button" onClick={() => goTo(message)}>
        <i class={isStill ? "still" : "busy"} />
        <span>{message.text.split("\n", 1)[0]}</span>
        {runs.value.length > 1 && <small>+{runs.value.length - 1} more</small>}
      </button>
      <TapButton key={button.data} message={message} button={button} />
    </section>
  )
}

/** Each tap goes to the next request that waits, in whatever topic. */
export const WaitingBar = () => {
  const all = waiting.value
  const [visited, setVisited] = useState<string>()
  const next = all[(all.findIndex(({ id }) => id === visited) + 1) % all.length]
  if (!next) return null
  const visit = () => {
    setVisited(next.id)
    goTo(next)
  }
  return (
    <button type="button" class="needed" onClick={visit}>
      <b>{all.length} waiting for you</b>
      <span>{next.topic === openTopic.value ? excerpt(next) : `in ${topicName(next.topic)}`}</span>
      <Icon name="next" />
    </button>
  )
}

export const ConnectionBar = () => (
  <p class="connection" role="alert">
    {connection.value === "lost" && "untether has stopped or cannot be reached. This page carries on once it is back."}
  </p>
)
