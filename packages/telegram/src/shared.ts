import type { Message } from "@untether/chat"
import type { Shared } from "./update.ts"

const position = ({ latitude, longitude }: NonNullable<Shared["location"]>) =>
  `latitude ${latitude}, longitude ${longitude}`

const linesOf = (...parts: ReadonlyArray<string | undefined>) => parts.filter(Boolean).join("\n")

const UNREADABLE = {
  story: "story",
  game: "game",
  paid_media: "paid post",
  invoice: "invoice",
  giveaway: "giveaway",
  giveaway_winners: "giveaway",
  live_photo: "live photo",
} satisfies Partial<Record<keyof Shared, string>>

/** What a message holds that is neither text nor a file, in words where it has any. */
export const sharedIn = (message: Shared & { readonly photo?: unknown }): Message["shared"] => {
  const { venue, location, contact, poll, checklist, dice } = message
  if (venue) return { kind: "place", text: linesOf(venue.title, venue.address, position(venue.location)) }
  if (location) return { kind: "location", text: position(location) }
  if (contact) {
    const name = [contact.first_name, contact.last_name].filter(Boolean).join(" ")
    return { kind: "contact", text: linesOf(name, contact.phone_number, contact.vcard) }
  }
  if (poll) {
    const options = poll.options.map(({ text, voter_count: votes }) => `- ${text}${votes ? ` (votes: ${votes})` : ""}`)
    return { kind: "poll", text: linesOf(poll.question, poll.description, ...options) }
  }
  if (checklist) {
    const tasks = checklist.tasks.map(({ text, completion_date: done }) => `- [${done ? "x" : " "}] ${text}`)
    return { kind: "checklist", text: linesOf(checklist.title, ...tasks) }
  }
  if (dice) return { kind: "dice roll", text: `${dice.emoji} ${dice.value}` }
  // A live photo comes with its still picture, which is read.
  if (message.photo) return undefined
  const kind = Object.entries(UNREADABLE).find(([field]) => field in message)?.[1]
  return kind === undefined ? undefined : { kind }
}
