import { Effect } from "effect"
import { type FakeMessage, type FakeTelegram, OWNER } from "../telegram/index.ts"
import { type Patiently, StageError } from "./waiting.ts"

export const FINAL = /^\W*(done|error|cancelled|interrupted)\b/
export const DONE = /^\W*done\b/
export const APPROVE = /^\W*approve\W*$/i

/** Someone in a private chat with the bot. Each wait gives the bot's message, with the time `at` which it was written. */
export const personIn = (telegram: FakeTelegram, id: number, patiently: Patiently) => {
  const chat = telegram.chat(id)
  const from = { ...OWNER, id }
  const send = (text: string) => chat.send(text, { from })

  const timed = (message: FakeMessage) => {
    const { text = "" } = message
    const call = telegram.calls.findLast(
      ({ params, error }) => !error && Number(params.chat_id) === id && params.text === text,
    )
    return { ...message, text, at: call?.at ?? Number.NaN }
  }
  const waitFor = (what: string, after: FakeMessage, fits: (message: FakeMessage) => boolean) => {
    const found = telegram.until(() => chat.fromBot().find((each) => each.message_id > after.message_id && fits(each)))
    return Effect.map(patiently(what, found), timed)
  }
  const sees = (pattern: RegExp, after: FakeMessage) =>
    waitFor(`a message like ${pattern}`, after, ({ text = "" }) => pattern.test(text))

  return {
    send,
    sees,
    fromBot: chat.fromBot,
    tap: (message: FakeMessage, label: RegExp) => chat.tap(message, label, from),
    /** Waits for a message with this button, or for the run's end if that comes first. */
    offered: (label: RegExp, after: FakeMessage) =>
      waitFor(`a button like ${label}`, after, ({ text = "", reply_markup }) =>
        Boolean(FINAL.test(text) || reply_markup?.inline_keyboard.flat().some((button) => label.test(button.text))),
      ),
    /** Sends a command, and waits for its reply. */
    command: (text: string) =>
      Effect.flatMap(send(text), (sent) =>
        waitFor(`a reply to ${text}`, sent, (each) => each.reply_to_message?.message_id === sent.message_id),
      ),
    /** Sends a prompt, and waits for its answer. Any other ending is a failure. */
    ask: (text: string) =>
      send(text).pipe(
        Effect.flatMap((sent) => sees(FINAL, sent)),
        Effect.filterOrFail(
          (final) => DONE.test(final.text),
          (final) => new StageError({ message: `The run did not end well:\n${final.text}` }),
        ),
      ),
  }
}
export type Person = ReturnType<typeof personIn>
