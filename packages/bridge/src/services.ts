import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { Effect, Layer } from "effect"
import { Configuration } from "./config/configuration.ts"
import { statePath } from "./config/state-path.ts"
import { Delivery } from "./delivery/delivery.ts"
import { Spool } from "./delivery/spool.ts"
import { EngineCommands } from "./engines/engine-commands.ts"
import { Engines } from "./engines/engines.ts"
import { LiveSessions } from "./engines/live-sessions.ts"
import { ProcessOwner } from "./engines/process-owner.ts"
import { Extensions } from "./extension.ts"
import { Scheduler } from "./features/schedule/scheduler.ts"
import { Material } from "./intake/material.ts"
import { checkDefaultEngine } from "./lifecycle/checks.ts"
import { Lifecycle } from "./lifecycle/lifecycle.ts"
import { Asking } from "./requests/asking.ts"
import { Grants } from "./requests/grants.ts"
import { Bindings } from "./routing/bindings.ts"
import { layerMovedChats } from "./routing/moved-chats.ts"
import { Router } from "./routing/router.ts"
import { Offers } from "./runs/offers.ts"
import { RunQueue } from "./runs/queue.ts"
import { Runs } from "./runs/runs.ts"
import { Secrets } from "./secrets.ts"
import { Offered } from "./settings/offered.ts"
import { Bot, type Setup } from "./setup.ts"
import { ChoiceStore } from "./store/choices.ts"
import { layerDatabase } from "./store/database.ts"
import { History } from "./store/history.ts"
import { Inbox } from "./store/inbox.ts"
import { JobStore } from "./store/jobs.ts"
import { Moves } from "./store/moves.ts"
import { PendingWrites } from "./store/pending-writes.ts"
import { SessionStore } from "./store/sessions.ts"
import { layerRedacted } from "./transport/redacted.ts"
import { Workspace } from "./workspace/workspace.ts"

const store = Layer.mergeAll(
  PendingWrites.Default,
  Inbox.Default,
  JobStore.Default,
  SessionStore.Default,
  ChoiceStore.Default,
  History.Default,
  Moves.Default,
  Grants.Default,
  Offers.Default,
  EngineCommands.Default,
  ProcessOwner.Default,
).pipe(
  Layer.provideMerge(Layer.unwrapEffect(Effect.map(Configuration, (found) => layerDatabase(statePath(found, ".db"))))),
)

/** Read from the bottom up: each line is built on those below it, and closed before them. */
export const layerServices = Material.Default.pipe(
  Layer.provideMerge(Scheduler.Default),
  Layer.provideMerge(Runs.Default),
  Layer.provideMerge(Layer.mergeAll(RunQueue.Default, Asking.Default, Bindings.Default, Offered.Default)),
  Layer.provideMerge(Layer.mergeAll(Delivery.Default, Router.Default, LiveSessions.Default)),
  Layer.provideMerge(Bot.Default),
  Layer.provide(Layer.effectDiscard(checkDefaultEngine)),
  Layer.provideMerge(Layer.mergeAll(Engines.Default, Spool.Default, layerRedacted)),
  Layer.provideMerge(Layer.mergeAll(Secrets.Default, layerMovedChats)),
  Layer.provideMerge(store),
  Layer.provideMerge(Layer.mergeAll(Lifecycle.Default, Extensions.Default, Workspace.Default, NodeFileSystem.layer)),
)

/** All that a command or a feature may ask for. */
export type Services = Layer.Layer.Success<typeof layerServices> | Setup
