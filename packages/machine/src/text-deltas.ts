// Each event of a message holds all of its text so far, so sending them whole would cost the square of its length.
import { Action, isDraft, textIn } from "@untether/core"
import type { JournalEntry } from "./turns.ts"

const withText = (event: Action, text: string) =>
  new Action({ ...event, detail: { kind: "text", text } }, { disableValidation: true })

/**
 * Makes a function for the entries of one stream, in order. `rewrite` is given each that is a message, and that
 * message's last text. It gives the entry and its whole text.
 */
const mapTexts =
  (rewrite: (entry: JournalEntry, event: Action, text: string, last: string) => readonly [JournalEntry, string]) =>
  () => {
    const drafts = new Map<string, string>()
    return (entry: JournalEntry): JournalEntry => {
      const { event } = entry
      const text = textIn(event)
      if (event._tag !== "Action" || text === undefined) return entry
      const [rewritten, whole] = rewrite(entry, event, text, drafts.get(event.id) ?? "")
      if (isDraft(event)) drafts.set(event.id, whole)
      else drafts.delete(event.id)
      return rewritten
    }
  }

/** Half a surrogate pair does not survive the wire, so nothing can be joined to it. */
const continues = (text: string, last: string) =>
  last !== "" && !/[\uD800-\uDBFF]/.test(last.slice(-1)) && text.startsWith(last)

/** Leaves out of each message what this stream has carried already. A stream that is opened again starts whole. */
export const makeTextCutter = mapTexts((entry, event, text, last) => [
  continues(text, last) ? { ...entry, event: withText(event, text.slice(last.length)), appends: true } : entry,
  text,
])

export const makeTextJoiner = mapTexts(({ appends, ...entry }, event, text, last) =>
  appends ? [{ ...entry, event: withText(event, last + text) }, last + text] : [entry, text],
)
