import { type Address, addressKey, type Batch, type Incoming, type Message, sentence, Transport } from "@untether/chat"
import { Configuration } from "@untether/config"
import { describeCause, yieldToIo } from "@untether/core"
import { Cause, Clock, Effect, Exit } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { makeLanes } from "../lanes.ts"
import { Bindings } from "../routing/bindings.ts"
import { placeOf } from "../routing/place.ts"
import { Bot } from "../setup.ts"
import { Inbox, type Once, type Update } from "../store/inbox.ts"
import { Moves } from "../store/moves.ts"
import { PendingWrites } from "../store/pending-writes.ts"
import { isAdmitted, isAllowedUser } from "./admit.ts"
import type { Command } from "./command.ts"
import { runTap } from "./dispatch.ts"
import { handleEdit } from "./edits.ts"
import { type Gathered, joined, makeGatherer } from "./gather.ts"
import { heard } from "./heard.ts"
import { handleMessage } from "./messages.ts"
import { readMessage } from "./reading.ts"
import type { Services } from "./services.ts"

/** What a first poll brings within this time was waiting for it, whatever the two clocks say. */
const BACKLOG_MS = 10_000

/** Stores what the transport hands over, and then handles each update once: in order within a chat or topic. */
export const makeReceiver = Effect.fnUntraced(function* (commands: ReadonlyArray<Command>) {
  const services = yield* Effect.context<Services>()
  const configuration = yield* Configuration
  const delivery = yield* Delivery
  const inbox = yield* Inbox
  const pendingWrites = yield* PendingWrites
  const bot = yield* Bot
  const lanes = yield* makeLanes

  /** Whatever goes wrong is told to the person, and stops nothing else. */
  const handle = (
    lane: string,
    source: {
      readonly updates: ReadonlyArray<string>
      readonly at: Address
      readonly replyTo?: string
      readonly also?: Effect.Effect<unknown>
    },
    handler: (once: Once) => Effect.Effect<unknown, unknown, Services>,
  ) => {
    const { once, end } = inbox.handling(source.updates, source.also)
    const report = (cause: Cause.Cause<unknown>) => {
      const say = (ephemeral: boolean) =>
        delivery.say(source.at, sentence(`⚠️ ${describeCause(cause)}`), { replyTo: source.replyTo, ephemeral })
      return Effect.zipRight(
        Cause.isDie(cause) ? Effect.logError(cause) : Effect.void,
        Effect.catchAllDefect(once(say(false)), () => Effect.zipRight(say(true), pendingWrites.add(end))),
      )
    }
    const task = Effect.zipRight(
      Effect.suspend(() => handler(once)),
      end,
    )
    const traced = Effect.withSpan(task, "intake.update", { attributes: { ...source.at }, captureStackTrace: false })
    return lanes.push(lane, traced.pipe(Effect.catchAllCause(report), Effect.asVoid, Effect.provide(services)))
  }

  const { note } = yield* heard
  const onGathered = ({ updates, parts, afterPaste }: Gathered) => {
    const message = parts.reduce(joined)
    const lane = addressKey(message.at)
    return handle(lane, { updates, at: message.at, replyTo: message.id, also: note(parts) }, (once) =>
      handleMessage({ place: placeOf(message), message, once, afterPaste, leaveLane: lanes.leave(lane) }, commands),
    )
  }
  const isCommand = (message: Message) =>
    Effect.map(readMessage({ place: placeOf(message), message }, commands), ({ command }) => command !== undefined)
  const gather = yield* makeGatherer(onGathered, (message) => Effect.provide(isCommand(message), services))

  const dispatch = Effect.fnUntraced(function* ({ id, incoming }: Update) {
    const { once: settle } = inbox.handling([id])
    if (!isAdmitted(yield* configuration.current, incoming)) return yield* settle(Effect.void)
    switch (incoming._tag) {
      case "Message":
        return yield* gather(id, incoming)
      case "Edit":
        return yield* handle(
          addressKey(incoming.at),
          { updates: [id], at: incoming.at, replyTo: incoming.id },
          (once) => handleEdit(incoming, once, commands),
        )
      case "Tap": {
        // A tap waits only for taps on the same message, so nothing slow can delay an approval.
        const lane = `${incoming.at.chat} ${incoming.messageId}`
        return yield* handle(lane, { updates: [id], at: incoming.at }, (once) =>
          runTap(incoming, { once, commands, leaveLane: lanes.leave(lane) }),
        )
      }
      case "TopicOpened":
        return yield* settle(incoming.unnamed ? Effect.void : (yield* Bindings).keepName(incoming.at))
      case "ChatMoved":
        return yield* settle((yield* Moves).move(incoming.from, incoming.to))
    }
  }, Effect.provide(services))

  /** Until a batch is stored the transport is not told that it arrived, so it waits there for the disk to be mended. */
  const untilStored = Effect.fnUntraced(function* <A>(attempt: Effect.Effect<A>) {
    for (let told = false; ; told = true) {
      const outcome = yield* Effect.exit(attempt)
      if (Exit.isSuccess(outcome)) return outcome.value
      const warning = `${describeCause(outcome.cause)} New messages wait until then.`
      const { chat_id: chat } = (yield* configuration.current).chat
      if (!told)
        yield* Effect.zipRight(
          Effect.logError(warning),
          delivery.say({ chat }, sentence(`⚠️ ${warning}`), { ephemeral: true }),
        )
      yield* Effect.sleep("5 seconds")
    }
  })

  const listen = Effect.gen(function* () {
    yield* Effect.forEach(yield* inbox.pending, dispatch)
    const cursor = yield* inbox.cursor(bot.id)
    const startedAt = yield* Clock.currentTimeMillis
    const firstStart = yield* inbox.firstStart(bot.id)
    const store = Effect.fnUntraced(function* ({ updates, cursor: next }: Batch) {
      const config = yield* configuration.current
      const firstBacklog = cursor === undefined && (yield* Clock.currentTimeMillis) - startedAt < BACKLOG_MS
      const wanted = (incoming: Incoming) =>
        incoming._tag === "ChatMoved" ||
        (isAllowedUser(config, incoming.sender) &&
          !(firstBacklog && incoming._tag === "Message" && incoming.sentAt < firstStart - 1000))
      const fresh = yield* untilStored(
        inbox.accept(bot.id, { updates: updates.filter(({ incoming }) => wanted(incoming)), cursor: next }),
      )
      yield* Effect.forEach(fresh, dispatch)
      // The first reply need not wait for the disk. The transport must, since it confirms the batch next.
      yield* Effect.zipRight(yieldToIo, untilStored(inbox.flush))
    })
    const warn = Effect.fnUntraced(function* (message: string) {
      const { chat_id: chat } = (yield* configuration.current).chat
      yield* delivery.say({ chat }, sentence(`⚠️ ${message}`), { ephemeral: true })
    })
    return yield* (yield* Transport).receive(cursor, store, warn)
  })

  return { listen, settled: lanes.settled }
})
