import { Extensions, type ScheduledWork, type ScheduleEntry } from "@untether/bridge/api"
import {
  type Address,
  type Button,
  type Content,
  dotted,
  duration,
  gist,
  lines,
  type Piece,
  paragraphs,
  untappable,
} from "@untether/chat"
import { Effect } from "effect"

const MOST_BUTTONS = 30

export const cancelButton = (id: string): Button => ({ label: "Cancel", data: `cancel:scheduled:${id}` })

export const describeEntry = ({ job, at, label }: ScheduleEntry, now: number): ScheduledWork => ({
  at: job.place.at,
  messageId: job.replyTo,
  text: dotted(label, `in ${duration(at - now)}`),
})

/** All that will start by itself in a chat and its topics. */
export const scheduledIn = (chat: string) =>
  Effect.flatMap(Extensions, (extensions) =>
    Effect.map(
      extensions.each((hooks) => hooks.scheduled?.(chat)),
      (lists) => lists.flat(),
    ),
  )

/** A topic has its own. The chat itself has those of every topic, since a topic may have been deleted. */
export const scheduledAt = ({ chat, topic }: Address) =>
  Effect.map(scheduledIn(chat), (all) => all.filter(({ at }) => topic === undefined || at.topic === topic))

/** What was said, and then what is still scheduled, each with a button that cancels it. */
export const withScheduled = (said: Piece, scheduled: ReadonlyArray<ScheduledWork>): Content => {
  const buttons = scheduled.flatMap(({ text, cancel }) =>
    cancel ? [[{ label: `Cancel: ${gist(text, 40)}`, data: `cancel:listed:${cancel.id}` }]] : [],
  )
  const list =
    scheduled.length > 0 && lines("Still scheduled:", ...scheduled.map(({ text }) => untappable(`• ${text}`)))
  return { body: paragraphs(said, list), buttons: buttons.length > 0 ? buttons.slice(0, MOST_BUTTONS) : undefined }
}
