import { signal, useSignalEffect } from "@preact/signals"
import { useLayoutEffect, useState } from "preact/hooks"
import { excerpt, hasSynced, news, topicName, topics } from "../state/chat.ts"
import { connection } from "../state/connection.ts"
import { openTopic, target } from "../state/place.ts"
import { toastText } from "../state/toast.ts"
import { ConnectionBar, RunBar, WaitingBar } from "./bars.tsx"
import { Composer } from "./composer.tsx"
import { Conversation } from "./conversation.tsx"
import { Modal } from "./dialog.tsx"
import { IconButton } from "./icon.tsx"
import { SignOut, TopicSettings } from "./settings.tsx"
import { MarkOfOthers, Topics } from "./topics.tsx"

const width = matchMedia("(width < 46rem)")
const isNarrow = signal(width.matches)
width.onchange = () => {
  isNarrow.value = width.matches
}

/** Only new messages are read out: a run's progress is edited far too often. */
const Announcer = () => {
  const [words, setWords] = useState("")
  useSignalEffect(() => {
    const message = news.value.added.findLast(({ silent }) => !silent)
    if (!message) return
    const choices = message.buttons.flat().map(({ label }) => label)
    setWords(choices.length > 0 ? `${excerpt(message)} Buttons: ${choices.join(", ")}` : excerpt(message))
  })
  return (
    <p class="unseen" aria-live="polite">
      {words}
    </p>
  )
}

const ShutOut = () => (
  <main class="welcome">
    <img src="icon.svg" alt="" width="56" height="56" />
    <h1>Open the link that untether printed</h1>
    <p>
      This browser is not signed in. The link is in the terminal where untether runs, and each start prints a new one.
      You need it only once.
    </p>
  </main>
)

const Chat = () => {
  const [dialog, setDialog] = useState<"topics" | "topic" | "sign out">()
  const close = () => setDialog(undefined)
  const topic = topics.value.find(({ id }) => id === openTopic.value)
  const list = <Topics onSignOut={() => setDialog("sign out")} />
  useLayoutEffect(() => target.subscribe((wanted) => wanted?.pointed && close()), [])
  return (
    <>
      {!isNarrow.value && list}
      <main>
        <header>
          {isNarrow.value && (
            <IconButton icon="menu" label="Topics" onClick={() => setDialog("topics")}>
              <MarkOfOthers />
            </IconButton>
          )}
          <h1>{topicName(openTopic.value)}</h1>
          {topic && (
            <IconButton icon="more" label="Rename, close or delete this topic" onClick={() => setDialog("topic")} />
          )}
        </header>
        <ConnectionBar />
        <WaitingBar />
        {hasSynced.value ? <Conversation key={openTopic.value} /> : <div class="conversation" />}
        <RunBar />
        <Composer />
        <p class="toast" role="status">
          {toastText}
        </p>
        <Announcer />
      </main>
      {dialog === "topics" && isNarrow.value && (
        <Modal class="drawer" label="Topics" onClose={close}>
          {list}
        </Modal>
      )}
      {dialog === "topic" && topic && <TopicSettings topic={topic} onClose={close} />}
      {dialog === "sign out" && <SignOut onClose={close} />}
    </>
  )
}

export const App = () => (connection.value === "shut out" ? <ShutOut /> : connection.value !== "connecting" && <Chat />)
