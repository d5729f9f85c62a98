import type { Priority } from "@untether/chat"
import { type Array as Arr, Cause, Deferred, Effect, Option, Order } from "effect"
import { type CallError, floodWait, mayPassPlainer } from "./errors.ts"
import { byPriority, isMetered, isSettling, nextWrite, type Queued } from "./turn-order.ts"
import {
  EDITS,
  GROUP_WRITES_PER_SECOND,
  groupWindows,
  type History,
  MEMORY,
  OVERALL,
  PRIVATE,
  spend,
  type Window,
  withInFlight,
} from "./windows.ts"

export interface Write<A> extends Omit<Queued, "running"> {
  readonly chat: string
  /** The call, then any plainer forms of it to try when Telegram refuses the one before. */
  readonly forms: Arr.NonEmptyReadonlyArray<Effect.Effect<A, CallError>>
  /** Asked when its turn comes. */
  readonly wanted?: (() => boolean) | undefined
}

interface Entry extends Queued {
  priority: Priority
  running: boolean
  startedAt: number
  /** Each hands its own result to the caller. */
  forms: ReadonlyArray<Effect.Effect<void, CallError>>
  readonly wanted: () => boolean
  /** Ends it with no result. */
  readonly settle: (outcome: Effect.Effect<Option.Option<never>, CallError>) => void
}

interface Chat {
  readonly group: boolean
  writes: Array<Entry>
  history: History
  edits: History
  pausedUntil: number
  justSettled?: boolean
}

export interface OutboxOptions {
  /** Read afresh as writes go, so it can follow the config. */
  readonly groupWritesPerSecond?: Effect.Effect<number> | undefined
}

const NOT_SENT = Effect.succeedNone

const lastWrite = (chat: Chat) => chat.history.at(-1) ?? -MEMORY

const drop = (chat: Chat, entry: Entry) => {
  chat.writes = chat.writes.filter((each) => each !== entry)
}

/** A waiting edit gives its place in the queue, and its priority, to a later write to the same message. */
const collapse = (chat: Chat, lane: string) => {
  const [older, newer] = chat.writes.filter((each) => each.lane === lane && !each.running)
  if (older?.kind !== "edit" || !newer) return
  newer.priority = Order.min(byPriority)(older.priority, newer.priority)
  drop(chat, newer)
  chat.writes[chat.writes.indexOf(older)] = newer
  older.settle(NOT_SENT)
}

const make = Effect.fnUntraced(function* (options: OutboxOptions = {}) {
  const { groupWritesPerSecond = Effect.succeed(GROUP_WRITES_PER_SECOND) } = options
  const scope = yield* Effect.scope
  const clock = yield* Effect.clock
  const changed = yield* Effect.makeLatch()
  const chats = new Map<string, Chat>()
  const inFlight = new Set<Entry>()
  let overall: History = []
  let closed = false

  // The nanosecond clock is the one that never steps back.
  const now = () => Number(clock.unsafeCurrentTimeNanos() / 1_000_000n)

  const failed = (chat: Chat, entry: Entry, cause: Cause.Cause<CallError>) => {
    const error = Option.getOrUndefined(Cause.failureOption(cause))
    const wait = error && floodWait(error)
    if (wait !== undefined) chat.pausedUntil = Math.max(chat.pausedUntil, now() + wait)
    else if (error && mayPassPlainer(error) && entry.forms.length > 1) entry.forms = entry.forms.slice(1)
    else {
      drop(chat, entry)
      entry.settle(Effect.failCause(cause))
    }
    entry.running = false
    collapse(chat, entry.lane)
  }

  // In a fiber of its own, so that a caller who leaves cannot cut a call short and let the next one overtake it.
  const start = (chat: Chat, entry: Entry, windows: ReadonlyArray<Window>) => {
    entry.running = true
    entry.startedAt = now()
    inFlight.add(entry)
    if (isMetered(entry)) chat.justSettled = isSettling(entry)
    const count = () => {
      inFlight.delete(entry)
      overall = spend(OVERALL, overall, now())
      if (isMetered(entry)) chat.history = spend(windows, chat.history, now())
      if (entry.kind === "edit") chat.edits = spend(EDITS, chat.edits, now())
    }
    return (entry.forms[0] ?? Effect.void).pipe(
      Effect.ensuring(Effect.sync(count)),
      Effect.matchCause({ onSuccess: () => drop(chat, entry), onFailure: (cause) => failed(chat, entry, cause) }),
      Effect.zipRight(changed.open),
      Effect.forkIn(scope),
    )
  }

  /** Starts the write that is most due, or says when to look again. */
  const step = Effect.gen(function* () {
    const group = groupWindows(yield* groupWritesPerSecond)
    const time = now()
    const due: Array<{ readonly chat: Chat; readonly write: Entry }> = []
    let wake = Infinity
    changed.unsafeClose()
    const starts = (entries: Iterable<Entry>) => Array.from(entries, ({ startedAt }) => startedAt)
    const everywhere = withInFlight(overall, starts(inFlight), time)
    for (const [id, chat] of chats) {
      const history = withInFlight(
        chat.history,
        starts(chat.writes.filter((each) => each.running && isMetered(each))),
        time,
      )
      const next = nextWrite({ ...chat, history }, chat.group ? group : PRIVATE, everywhere)
      const forgetAt = chat.writes.length > 0 ? Infinity : Math.max(lastWrite(chat) + MEMORY, chat.pausedUntil)
      if (forgetAt <= time) chats.delete(id)
      else if (next && next.at <= time) due.push({ chat, write: next.write })
      else if (next) wake = Math.min(wake, next.at)
    }
    // Progress last, and otherwise the chat that was served longest ago, so that none starves.
    const isProgress = ({ write }: (typeof due)[number]) => Number(write.priority === "progress")
    const [first] = due.sort((a, b) => isProgress(a) - isProgress(b) || lastWrite(a.chat) - lastWrite(b.chat))
    if (!first) return wake - time
    const { chat, write } = first
    if (!write.wanted()) {
      drop(chat, write)
      write.settle(NOT_SENT)
      return 0
    }
    yield* start(chat, write, chat.group ? group : PRIVATE)
    return 0
  })

  const rest = (millis: number) => {
    if (millis === 0) return Effect.void
    return millis === Infinity ? changed.await : Effect.timeoutOption(changed.await, millis)
  }

  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      closed = true
      for (const chat of chats.values()) for (const entry of chat.writes) entry.settle(Effect.interrupt)
    }),
  )
  yield* step.pipe(Effect.flatMap(rest), Effect.forever, Effect.interruptible, Effect.forkScoped)

  /** Makes the call when its turn comes. The result is none if it was replaced or no longer wanted. */
  const write = <A>({ chat: id, forms, wanted, ...queued }: Write<A>): Effect.Effect<Option.Option<A>, CallError> =>
    Effect.flatMap(Deferred.make<Option.Option<A>, CallError>(), (result) => {
      if (closed) return Effect.interrupt
      let abandoned = false
      const entry: Entry = {
        ...queued,
        running: false,
        startedAt: 0,
        forms: forms.map(Effect.flatMap((value) => Effect.asVoid(Deferred.succeed(result, Option.some(value))))),
        wanted: () => !abandoned && (wanted?.() ?? true),
        settle: (outcome) => Deferred.unsafeDone(result, outcome),
      }
      const enqueue = Effect.suspend(() => {
        const chat = chats.get(id) ?? { group: id.startsWith("-"), writes: [], history: [], edits: [], pausedUntil: 0 }
        chats.set(id, chat)
        chat.writes.push(entry)
        collapse(chat, entry.lane)
        return Effect.zipRight(changed.open, result)
      })
      return Effect.onInterrupt(enqueue, () => {
        abandoned = true
        const chat = chats.get(id)
        if (chat && !entry.running) drop(chat, entry)
        return changed.open
      })
    })

  return { write }
})

/** Every write to a chat waits here for its turn under Telegram's flood limits. */
export class Outbox extends Effect.Service<Outbox>()("untether/Outbox", {
  scoped: (options?: OutboxOptions) => make(options),
}) {}
