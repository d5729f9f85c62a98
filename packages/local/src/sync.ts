import { Effect, Option, Stream } from "effect"
import { type ChatState, difference, recordOf } from "./chat-state.ts"
import type { Sync } from "./protocol.ts"
import type { Room } from "./room.ts"

const syncOf = (before: ChatState | undefined, { messages, topics, menu }: ChatState): Sync => {
  const { changed, removed } = difference(before?.messages ?? [], messages)
  return {
    whole: before === undefined,
    changed: changed.map(recordOf),
    removed,
    topics: topics === before?.topics ? undefined : topics,
    menu: menu === before?.menu ? undefined : menu,
  }
}

const SHOWN = ["messages", "topics", "menu"] as const

/** Keeps one page up to date. */
export const syncs = ({ state }: Room): Stream.Stream<Sync> =>
  Stream.unfoldEffect(undefined, (seen: ChatState | undefined) =>
    Effect.map(
      state.until((now) => SHOWN.some((part) => now[part] !== seen?.[part]) && now),
      (now) => Option.some([syncOf(seen, now), now]),
    ),
  )
