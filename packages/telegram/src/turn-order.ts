import type { Priority } from "@untether/chat"
import { Order } from "effect"
import { type Claim, EDITS, type History, OVERALL, opensAt, type Window } from "./windows.ts"

export interface Queued {
  readonly kind: "send" | "delete" | "edit"
  readonly priority: Priority
  readonly eager?: boolean | undefined
  /** Writes in one lane of a chat go one at a time. Other lanes do not wait for a slow one. */
  readonly lane: string
  readonly running: boolean
}

export interface ChatQueue<Write extends Queued> {
  /** Waiting and running, oldest first. */
  readonly writes: ReadonlyArray<Write>
  readonly history: History
  /** Of its edits alone. */
  readonly edits: History
  readonly pausedUntil: number
  /** Its last metered write settled a card. */
  readonly justSettled?: boolean
}

const PRIORITIES = { answer: 0, feedback: 1, progress: 2 }
const KINDS = { send: 0, delete: 1, edit: 2 }

export const byPriority = Order.mapInput(Order.number, (priority: Priority) => PRIORITIES[priority])

const byUrgency = Order.combineAll<Queued>([
  Order.mapInput(byPriority, (write) => write.priority),
  Order.mapInput(Order.number, (write) => KINDS[write.kind]),
  Order.mapInput(Order.boolean, (write) => !write.eager),
])

const claimOf = ({ priority, eager }: Queued): Claim => (priority !== "progress" ? "all" : eager ? "eager" : "paced")

/** A chat's budget is for sends and edits. Should a delete be limited too, its 429 is waited out. */
export const isMetered = ({ kind }: Queued) => kind !== "delete"

export const isSettling = ({ kind, priority }: Queued) => kind === "edit" && priority === "feedback"

/** A chat's next write, and the earliest that it may go. Nothing, if all of them wait for a running one. */
export const nextWrite = <Write extends Queued>(
  chat: ChatQueue<Write>,
  windows: ReadonlyArray<Window>,
  overall: History,
): { readonly write: Write; readonly at: number } | undefined => {
  const busy = new Set(chat.writes.filter((write) => write.running).map((write) => write.lane))
  const urgentSend = chat.writes.some(
    (write) => write.kind === "send" && write.priority !== "progress" && !write.running,
  )
  const mayGo = (write: Write) =>
    !busy.has(write.lane) && (!urgentSend || (write.kind !== "delete" && write.priority !== "progress"))
  const ready = chat.writes.filter(mayGo)
  // Cards that are answered faster than the chat can be written to take every other turn, so that none piles up.
  const [oldest, another] = ready.filter(isSettling)
  const overdue = another && !chat.justSettled ? oldest : undefined
  const write = overdue ?? ready.sort(byUrgency)[0]
  if (!write) return undefined
  const claim = claimOf(write)
  // One card alone leaves the end of a burst to the answer that may be about to follow it.
  const bursts = isSettling(write) && !another ? windows.filter(({ paced }) => !paced) : []
  const inChat = isMetered(write)
    ? Math.max(
        opensAt(windows, chat.history, claim),
        opensAt(bursts, chat.history, "eager"),
        opensAt(claim === "paced" ? EDITS : [], chat.edits, claim),
      )
    : -Infinity
  return { write, at: Math.max(chat.pausedUntil, inChat, opensAt(OVERALL, overall, claim)) }
}
