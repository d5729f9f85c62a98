import { computed } from "@preact/signals"
import { useLayoutEffect, useRef } from "preact/hooks"
import { isLive, isWaiting } from "../../src/roles.ts"
import { messages, topicName, topics } from "../state/chat.ts"
import { perform } from "../state/connection.ts"
import { go, openTopic } from "../state/place.ts"
import { Icon } from "./icon.tsx"
import { PlaceLink } from "./link.tsx"

const QUIET = { waiting: 0, running: false, unread: false }

const activity = computed(() => {
  const byTopic = new Map<string | undefined, typeof QUIET>()
  for (const message of messages.value.filter((each) => each.unread || isLive(each))) {
    const { waiting, running, unread } = byTopic.get(message.topic) ?? QUIET
    byTopic.set(message.topic, {
      waiting: waiting + Number(isWaiting(message)),
      running: running || isLive(message),
      unread: unread || message.unread === true,
    })
  }
  return byTopic
})

const Mark = ({ waiting, running, unread }: typeof QUIET) => {
  if (waiting > 0)
    return (
      <i class="count" role="img" aria-label={`${waiting} waiting`}>
        {waiting}
      </i>
    )
  if (unread) return <i class="dot" role="img" aria-label="unread" />
  return running ? <i class="busy" role="img" aria-label="running" /> : null
}

/** The most pressing mark among the topics that are not open. */
export const MarkOfOthers = () => {
  const others = [...activity.value].flatMap(([topic, marks]) => (topic === openTopic.value ? [] : marks))
  const waiting = others.reduce((sum, each) => sum + each.waiting, 0)
  return <Mark waiting={waiting} unread={others.some(({ unread }) => unread)} running={false} />
}

const TopicLink = ({ id }: { id: string | undefined }) => (
  <PlaceLink to={{ topic: id }} aria-current={id === openTopic.value ? "page" : undefined}>
    <span>{topicName(id)}</span>
    <Mark {...(activity.value.get(id) ?? QUIET)} />
  </PlaceLink>
)

/** The server answers before the page hears of the topic, or after. */
const openNew = async () => {
  const topic = (await perform({ _tag: "OpenTopic" }))?.topic
  if (!topic) return
  const stop = topics.subscribe(() => {
    if (topicName(topic) === undefined) return
    queueMicrotask(() => {
      stop()
      go({ topic })
    })
  })
}

export const Topics = ({ onSignOut }: { onSignOut: () => void }) => {
  const list = useRef<HTMLElement>(null)
  const newestFirst = topics.value.toReversed()
  const closed = newestFirst.filter(({ closed }) => closed)
  useLayoutEffect(() => {
    // After a dialog around it has opened.
    queueMicrotask(() => list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }))
  }, [openTopic.value])
  return (
    <aside>
      <header>
        <img src="icon.svg" alt="" width="30" height="30" />
        <b>untether</b>
      </header>
      <button type="button" class="action" onClick={openNew}>
        <Icon name="plus" />
        New topic
      </button>
      <nav aria-label="Topics" ref={list}>
        <TopicLink id={undefined} />
        {newestFirst.map(({ id, closed }) => !closed && <TopicLink key={id} id={id} />)}
        {closed.length > 0 && (
          <details open={closed.some(({ id }) => id === openTopic.value)}>
            <summary>Closed ({closed.length})</summary>
            {closed.map(({ id }) => (
              <TopicLink key={id} id={id} />
            ))}
          </details>
        )}
      </nav>
      <footer>
        <span>Stored on this machine</span>
        <button type="button" onClick={onSignOut}>
          Sign out…
        </button>
      </footer>
    </aside>
  )
}
