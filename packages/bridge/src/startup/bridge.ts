import type { TransportDown } from "@untether/chat"
import { Configuration } from "@untether/config"
import { yieldToIo } from "@untether/core"
import { Context, Effect, Fiber, Layer, Schedule } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { ask } from "../intake/buttons/ask.ts"
import { offer } from "../intake/buttons/offer.ts"
import { resend } from "../intake/buttons/resend.ts"
import type { Command } from "../intake/command.ts"
import { withoutReplaced } from "../intake/names.ts"
import { makeReceiver } from "../intake/receive.ts"
import type { Services } from "../intake/services.ts"
import { type EndReason, Lifecycle } from "../lifecycle.ts"
import { Machines } from "../machines/machines.ts"
import { containCommand, containFeature } from "../plugins/contain.ts"
import type { Feature } from "../plugins/feature.ts"
import { Desks } from "../routing/desks.ts"
import { Extensions } from "../runs/hooks/extensions.ts"
import { Launcher } from "../runs/launcher.ts"
import { startAhead } from "../runs/start-ahead.ts"
import type { TurnContexts } from "../runs/turn-contexts.ts"
import { Setup } from "../setup.ts"
import { PendingWrites } from "../store/pending-writes.ts"
import { prune } from "../store/prune.ts"
import { indexHistory } from "../store/search.ts"
import { checkTopics } from "./checks.ts"
import { greet } from "./greeting.ts"
import { layerServices, type MakeMachine } from "./layer.ts"
import { keepMenu } from "./menu.ts"
import { announceReloads, followReloads } from "./reload-notices.ts"

export interface BridgeOptions {
  readonly commands?: ReadonlyArray<Command>
  readonly features?: ReadonlyArray<Feature>
  /** Shown in the greeting. */
  readonly warnings?: ReadonlyArray<string>
}

/** The product's own parts. Its commands and features come before any that are added. */
export interface BuiltIn {
  readonly machine: MakeMachine
  readonly commands: ReadonlyArray<Command>
  readonly features: ReadonlyArray<Feature>
}

export interface RunningBridge {
  /** Asks the bridge to end. */
  readonly stop: Effect.Effect<void>
  /** Waits until it has been asked to end, by `stop` or `/restart`, and has let its runs finish or left them with the worker. */
  readonly ended: Effect.Effect<EndReason, TransportDown>
  readonly services: Context.Context<Services>
}

const LAST_MESSAGES_WAIT = "5 seconds"
const FAREWELLS = { restart: "🔄 The bridge is restarting.", stop: "🛑 The bridge is stopping." }

/** The first prompt after a start usually comes from the owner's own chat. */
const warmMainChat = Effect.gen(function* () {
  const { chat_id: chat, allowed_user_ids } = (yield* (yield* Configuration).current).chat
  if (allowed_user_ids.includes(chat)) yield* startAhead({ at: { chat }, chatKind: "private", sender: chat })
})

const serve = Effect.fnUntraced(function* (builtIn: BuiltIn, options: BridgeOptions) {
  const lifecycle = yield* Lifecycle
  const delivery = yield* Delivery
  const launcher = yield* Launcher
  const machines = yield* Machines
  const pendingWrites = yield* PendingWrites
  const { drainAtStop } = yield* Setup
  const warnings = [...(options.warnings ?? []), ...(yield* checkTopics)]
  const features = yield* Effect.forEach([...builtIn.features, ...(options.features ?? [])], containFeature)
  yield* Effect.forEach(features, (yield* Extensions).add)
  const added = yield* Effect.forEach(options.commands ?? [], containCommand)
  const commands = withoutReplaced([
    ...builtIn.commands,
    ask,
    offer,
    resend,
    ...features.flatMap((feature) => feature.commands ?? []),
    ...added,
  ])

  yield* launcher.recover
  const receiver = yield* makeReceiver(commands)
  const listening = yield* Effect.forkScoped(Effect.interruptible(receiver.listen))
  // The first poll leaves before the chores take the thread.
  yield* yieldToIo
  const chores: ReadonlyArray<Effect.Effect<unknown, never, Services | TurnContexts>> = [
    launcher.attendMachines,
    (yield* Desks).attend,
    greet(warnings),
    keepMenu(commands),
    announceReloads,
    followReloads,
    warmMainChat,
    ...features.flatMap((feature) => feature.chore ?? []),
    Effect.repeat(Effect.zipRight(prune, indexHistory()), Schedule.spaced("6 hours")),
  ]
  for (const chore of chores)
    yield* Effect.forkScoped(Effect.interruptible(Effect.catchAllDefect(chore, Effect.logError)))

  const drain = Effect.fnUntraced(function* (ending: EndReason) {
    const handsOver = ending === "restart" && machines.outlivesBridge(machines.own)
    // Messages are still heard while runs finish, so that a request can be answered or a run cancelled.
    if (!handsOver) yield* launcher.drain(FAREWELLS[ending], ending === "stop" ? drainAtStop : undefined)
    yield* Fiber.interrupt(listening)
    const lastWork = Effect.all([receiver.settled, handsOver ? launcher.handOver : Effect.void, delivery.flushed])
    yield* Effect.timeoutOption(lastWork, LAST_MESSAGES_WAIT)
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

  return { stop: lifecycle.end("stop"), ended }
})

/**
 * Starts the bridge, and returns once it is listening. Closing the scope ends it at once, as a crash would, with
 * nothing lost; to let runs finish first, call `stop` and wait for `ended`.
 */
export const startBridge = (builtIn: BuiltIn, options: BridgeOptions) =>
  Effect.flatMap(Layer.build(layerServices(builtIn.machine)), (services) =>
    Effect.flatMap(Setup, (setup) =>
      Effect.map(
        Effect.provide(serve(builtIn, options), services),
        (running): RunningBridge => ({ ...running, services: Context.add(services, Setup, setup) }),
      ),
    ),
  )
