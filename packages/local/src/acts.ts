import { Refused } from "@untether/chat"
import { Effect } from "effect"
import type { MemoryChat } from "./memory-chat.ts"
import { overLimit } from "./message-limits.ts"
import { pictureType } from "./pictures.ts"
import type { Act, Outcome } from "./protocol.ts"

const TOAST_WAIT = "10 seconds"

const refused = (message: string) => new Refused({ reason: "other", message })

/** Does what the person did on the page. */
export const perform = Effect.fnUntraced(function* (
  chat: MemoryChat,
  act: typeof Act.Type,
): Effect.fn.Return<Outcome, Refused> {
  switch (act._tag) {
    case "OpenTopic":
      return { topic: yield* chat.openTopic() }
    case "Tap": {
      const message = yield* chat.message(act.message)
      const button = message.buttons.flat().find(({ data }) => data === act.data)
      if (!button) return yield* refused("That button is gone.")
      const toast = chat.toastFor(yield* chat.tap(message, button))
      return { notice: yield* Effect.race(toast, Effect.as(Effect.sleep(TOAST_WAIT), undefined)) }
    }
    case "Say": {
      const { text, topic, replyTo, files } = act
      const sizes = files.map(({ bytes }) => bytes.length)
      const problem = text.trim() === "" && files.length === 0 ? "The message is empty." : overLimit(text, sizes)
      if (problem) return yield* refused(problem)
      const home = (yield* chat.topics).find(({ id }) => id === topic)
      if (topic !== undefined && !home) return yield* refused("That topic is gone. Choose another.")
      const attachments = files.map((file) => {
        const picture = pictureType(file.bytes)
        return {
          ...file,
          kind: picture ? "photo" : "document",
          mimeType: picture ?? (file.mimeType || undefined),
        } as const
      })
      yield* chat.say(text, { ...(home && { chat: home.chat, topic }), replyTo, attachments })
      return {}
    }
  }
})
