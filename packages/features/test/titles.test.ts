import { expect, it } from "@effect/vitest"
import type { ChatMessage } from "@untether/local/memory-chat"
import { makeRepository, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect } from "effect"

const asCode = ({ text, spans }: ChatMessage) =>
  spans.flatMap(({ style, offset, length }) => (style === "code" ? text.slice(offset, offset + length) : []))

it.scopedLive("a prompt that is shown as a title gives no command, mention or link to tap", () =>
  Effect.gen(function* () {
    const { ask, chat, command, project } = yield* startTestBridge()
    yield* makeRepository(project)
    yield* command("/ctx set app")
    const prompt = "try /restart, NOTES.md [[write: a | 1]]"
    yield* ask(prompt)
    const shown = [
      yield* command("/diff"),
      yield* command("/undo"),
      yield* command(`/at 1h ${prompt}`),
      yield* command("/status"),
      yield* command("/cancel"),
      yield* Effect.zipRight(chat.tap(yield* command("/sessions"), /try/), chat.waitFor(/continues? it/)),
    ]
    for (const message of shown) expect(asCode(message)).toEqual(expect.arrayContaining(["/restart", "NOTES.md"]))
  }),
)
