import { Effect } from "effect"
import { type Bot, botSide, DEFAULT_BOT } from "./bot-side.ts"
import type { ChatMessage, ChatState } from "./chat-state.ts"
import { HISTORY, type HistoryCap } from "./history.ts"
import { matches, personSide } from "./person-side.ts"
import { makeRoom, NO_STORE } from "./room.ts"

export type { ChatFile, ChatMessage, ChatState, Toast, Topic } from "./chat-state.ts"
export type { SayOptions, Who } from "./person-side.ts"

export interface MemoryChatOptions extends Partial<Bot> {
  readonly history?: HistoryCap
}

/**
 * A chat in memory: a `Transport` for the bridge, and the person's side of it. It uses no timers, and outlives any
 * bridge that is attached to it. A chat whose id starts with `-` is a group.
 */
export const makeMemoryChat = (options: MemoryChatOptions = {}) =>
  Effect.sync(() => {
    const { history = HISTORY, ...bot } = options
    const room = makeRoom(history, NO_STORE)
    const state = room.state.get
    const until = <A>(pick: (state: ChatState) => A | undefined | false) => room.state.until(pick)
    return {
      transport: botSide(room, { ...DEFAULT_BOT, ...bot }),
      ...personSide(room),

      state,
      messages: Effect.map(state, ({ messages }) => messages),
      topics: Effect.map(state, ({ topics }) => topics),
      toasts: Effect.map(state, ({ toasts }) => toasts),
      menu: Effect.map(state, ({ menu }) => menu),
      /** One message as it now stands. */
      message: room.find,

      /** Waits until `pick` gives something other than `undefined` or `false`. */
      until,
      /** Waits for a state other than this one, and gives the newest. */
      changedFrom: (seen: ChatState | undefined) =>
        Effect.zipRight(
          until((now) => now !== seen),
          state,
        ),
      /** Waits for a message of the bot's that matches, there already or not, and gives the newest. */
      waitFor: (wanted: string | RegExp | ((message: ChatMessage) => boolean)) =>
        until(({ messages }) =>
          messages.findLast(
            (message) =>
              message.fromBot && (typeof wanted === "function" ? wanted(message) : matches(message.text, wanted)),
          ),
        ),
    }
  })
export type MemoryChat = Effect.Effect.Success<ReturnType<typeof makeMemoryChat>>
