import { useState } from "preact/hooks"
import type { Topic } from "../../src/chat-state.ts"
import { LONGEST_TOPIC_NAME } from "../../src/page-rules.ts"
import { perform } from "../state/connection.ts"
import { go } from "../state/place.ts"
import { toast } from "../state/toast.ts"
import { Dialog } from "./dialog.tsx"

export const TopicSettings = ({
  topic: { id: topic, name, closed },
  onClose,
}: {
  topic: Topic
  onClose: () => void
}) => {
  const [typed, setTyped] = useState(name)
  const [deleting, setDeleting] = useState(false)
  const finish = (act: Parameters<typeof perform>[0]) => {
    onClose()
    return perform(act)
  }
  const rename = (event: Event) => {
    event.preventDefault()
    void finish({ _tag: "RenameTopic", topic, name: typed })
  }
  const toggle = async () => {
    if ((await finish({ _tag: "CloseTopic", topic, closed: !closed })) && !closed) go({})
  }

  if (deleting)
    return (
      <Dialog key="confirm" label="Delete this topic?" onClose={onClose}>
        <p>
          The messages and files of <b>{name}</b> are removed for good. Your project and its branches stay as they are.
        </p>
        <div class="choices">
          <button
            type="button"
            class="action danger"
            data-steady="delete"
            onClick={() => finish({ _tag: "DeleteTopic", topic })}
          >
            Delete for good
          </button>
          <button type="button" class="action" data-steady="keep" onClick={onClose}>
            Keep it
          </button>
        </div>
      </Dialog>
    )
  return (
    <Dialog label="Topic" onClose={onClose}>
      <form onSubmit={rename}>
        <input
          aria-label="Name"
          required
          maxLength={LONGEST_TOPIC_NAME}
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
        <button type="submit" class="action primary">
          Rename
        </button>
      </form>
      <p>A closed topic keeps its messages, and opens again with the next one.</p>
      <div class="choices">
        <button type="button" class="action" onClick={toggle}>
          {closed ? "Reopen topic" : "Close topic"}
        </button>
        <button type="button" class="action danger" onClick={() => setDeleting(true)}>
          Delete…
        </button>
      </div>
    </Dialog>
  )
}

export const SignOut = ({ onClose }: { onClose: () => void }) => {
  const signOut = async (who: "this" | "others") => {
    onClose()
    if ((await perform({ _tag: "SignOut", who })) && who === "others") toast("Every other browser is signed out.")
  }
  return (
    <Dialog label="Sign out" onClose={onClose}>
      <p>
        A browser that has opened the link stays signed in, and can run agents as you. Signing out also ends that link,
        and untether prints a new one.
      </p>
      <div class="choices">
        <button type="button" class="action" data-steady="others" onClick={() => signOut("others")}>
          All other browsers
        </button>
        <button type="button" class="action" data-steady="this" onClick={() => signOut("this")}>
          This browser
        </button>
      </div>
    </Dialog>
  )
}
