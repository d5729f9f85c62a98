import { type Command, History, origins, Spool } from "@untether/bridge/api"
import { renderMarkdown, rich } from "@untether/chat"
import { Effect } from "effect"
import { post, replyingTo } from "../destination.ts"

const MOST_FILES = 5

const fileName = (language: string, number: number) => {
  if (/^make(file)?$/i.test(language)) return "Makefile"
  return `code-${number}.${/^[a-z]{1,4}$/.test(language) && language !== "text" ? language : "txt"}`
}

/** An answer's code blocks that have tabs, as files. If they are many, or there are none, the whole answer is one. */
const filesWithTabs = (answer: string): ReadonlyArray<{ readonly name: string; readonly text: string }> => {
  const { text, spans } = renderMarkdown(answer)
  const files = spans
    .filter(({ style }) => style === "pre")
    .map(({ offset, length, language = "" }, index) => ({
      name: fileName(language, index + 1),
      text: `${text.slice(offset, offset + length)}\n`,
    }))
    .filter((file) => file.text.includes("\t"))
  return files.length > 0 && files.length <= MOST_FILES ? files : [{ name: "answer.md", text: answer }]
}

export const exactCodeButton = (runId: string) => ({ label: "📄 Get it with its tabs", data: `tabs:send:${runId}` })

/** Telegram turns each tab in a message into a space, which breaks a Makefile. A file arrives unchanged. */
export const exactCode: Command = {
  name: "tabs",
  onTap: Effect.fnUntraced(function* (tap) {
    const { place, messageId, id } = tap
    const run = yield* (yield* History).get(id)
    if (run?.at.chat !== place.at.chat) return { toast: "That answer is no longer kept." }
    const spool = yield* Spool
    const origin = yield* (yield* origins).get(place.at.chat, messageId)
    const files = yield* Effect.forEach(filesWithTabs(run.answer), ({ name, text }) => spool.text(name, text))
    yield* post(replyingTo(tap), ...files.map((file) => ({ body: rich(""), silent: true, origin, file })))
    return {}
  }),
}
