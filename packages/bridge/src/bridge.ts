import { Effect, Fiber, Layer, Schedule } from "effect"
import type { Command } from "./commands/command.ts"
import { COMMANDS } from "./commands/index.ts"
import { Configuration } from "./config/configuration.ts"
import { containCommand, containFeature } from "./contain.ts"
import { Delivery } from "./delivery/delivery.ts"
import { Extensions } from "./extension.ts"
import type { Feature } from "./feature.ts"
import { FEATURES } from "./features/index.ts"
import { makeReceiver } from "./intake/receive.ts"
import { checkTopics } from "./lifecycle/checks.ts"
import { greet } from "./lifecycle/greeting.ts"
import { type Ending, Lifecycle } from "./lifecycle/lifecycle.ts"
import { keepMenu } from "./lifecycle/menu.ts"
import { announceReloads } from "./lifecycle/reload-notices.ts"
import { Runs } from "./runs/runs.ts"
import { startAhead } from "./runs/start-ahead.ts"
import { layerServices, type Services } from "./services.ts"
import { PendingWrites } from "./store/pending-writes.ts"
import { prune } from "./store/prune.ts"

export interface BridgeOptions {
  readonly commands?: ReadonlyArray<Command>
  readonly features?: ReadonlyArray<Feature>
  /** Shown in the greeting. */
  readonly warnings?: ReadonlyArray<string>
}

const LAST_MESSAGES_WAIT = "5 seconds"
const FAREWELLS = { restart: "🔄 The bridge is restarting.", stop: "🛑 The bridge is stopping." }

/** The first prompt after a start usually comes from the owner's own chat. */
const warmMainChat = Effect.gen(function* () {
  const { chat_id: chat, allowed_user_ids } = (yield* (yield* Configuration).current).chat
  if (allowed_user_ids.includes(chat)) yield* startAhead({ at: { chat }, chatKind: "private", sender: chat })
})

const serve = Effect.fnUntraced(function* (options: BridgeOptions) {
  const lifecycle = yield* Lifecycle
  const delivery = yield* Delivery
  const runs = yield* Runs
  const pendingWrites = yield* PendingWrites
  const warnings = [...(options.warnings ?? []), ...(yield* checkTopics)]
  const features = yield* Effect.all([...FEATURES, ...(options.features ?? []).map(containFeature)])
  yield* Effect.forEach(features, (yield* Extensions).add)
  const added = yield* Effect.forEach(options.commands ?? [], containCommand)
  const commands = [...COMMANDS, ...features.flatMap((feature) => feature.commands ?? []), ...added]

  yield* runs.recover
  const receiver = yield* makeReceiver(commands)
  const listening = yield* Effect.forkScoped(Effect.interruptible(receiver.listen))
  const chores: ReadonlyArray<Effect.Effect<unknown, never, Services>> = [
    greet(warnings),
    keepMenu(commands),
    announceReloads,
    warmMainChat,
    ...features.flatMap((feature) => feature.chore ?? []),
    Effect.repeat(prune, Schedule.spaced("6 hours")),
  ]
  for (const chore of chores)
    yield* Effect.forkScoped(Effect.interruptible(Effect.catchAllDefect(chore, Effect.logError)))

  // Messages are still heard while runs finish, so that a request can be answered or a run cancelled.
  const drain = Effect.fnUntraced(function* (ending: Ending) {
    yield* runs.drain(FAREWELLS[ending])
    yield* Fiber.interrupt(listening)
    yield* Effect.timeoutOption(Effect.zipRight(receiver.settled, delivery.flushed), LAST_MESSAGES_WAIT)
    yield* pendingWrites.flush
    return ending
  })
  const asked = Effect.raceFirst(lifecycle.ending, Fiber.join(listening))
  const ended = yield* Effect.cached(
    Effect.flatMap(
      Effect.tapErrorCause(asked, () => drain("stop")),
      drain,
    ),
  )

  return {
    /** Asks the bridge to end. */
    stop: lifecycle.end("stop"),
    /** Waits until it has been asked to end, by `stop` or `/restart`, and has let its runs finish. */
    ended,
  }
})

/**
 * Starts the bridge, and returns once it is listening. Closing the scope ends it at once, as a crash would, with
 * nothing lost; to let runs finish first, call `stop` and wait for `ended`.
 */
export const startBridge = (options: BridgeOptions = {}) =>
  Effect.flatMap(Layer.build(layerServices), (services) =>
    Effect.map(Effect.provide(serve(options), services), (running) => ({ ...running, services })),
  )
