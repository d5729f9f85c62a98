import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { Configuration, statePath } from "@untether/config"
import { Machine, Workspace } from "@untether/machine"
import { Effect, Layer, type Scope } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { layerRedacted } from "../delivery/redacted.ts"
import { Spool } from "../delivery/spool.ts"
import { PendingContext } from "../intake/pending-context.ts"
import { Lifecycle } from "../lifecycle.ts"
import { EngineCommands } from "../machines/engine-commands.ts"
import { Engines } from "../machines/engines.ts"
import { Machines } from "../machines/machines.ts"
import { ProcessOwner } from "../machines/process-owner.ts"
import { Cards } from "../requests/cards.ts"
import { Grants } from "../requests/grants.ts"
import { Bindings } from "../routing/bindings.ts"
import { Desks } from "../routing/desks.ts"
import { layerMovedChats } from "../routing/moved-chats.ts"
import { Offered } from "../routing/offered.ts"
import { Router } from "../routing/router.ts"
import { Extensions } from "../runs/hooks/extensions.ts"
import { Launcher } from "../runs/launcher.ts"
import { Offers } from "../runs/offers.ts"
import { RunQueue } from "../runs/queue.ts"
import { Runs } from "../runs/runs.ts"
import { RunStore } from "../runs/state/store.ts"
import { TurnContexts } from "../runs/turn-contexts.ts"
import { Scheduler } from "../schedule/scheduler.ts"
import { Secrets } from "../secrets.ts"
import { Bot, type Setup } from "../setup.ts"
import { ChoiceStore } from "../store/choices.ts"
import { layerDatabase } from "../store/database.ts"
import { History } from "../store/history.ts"
import { Inbox } from "../store/inbox.ts"
import { Moves } from "../store/moves.ts"
import { PendingWrites } from "../store/pending-writes.ts"
import { SessionStore } from "../store/sessions.ts"
import { checkDefaultEngine } from "./checks.ts"

export type MakeMachine = Effect.Effect<Machine["Type"], never, Configuration | Setup | ProcessOwner | Scope.Scope>

const store = Layer.mergeAll(
  PendingWrites.Default,
  Inbox.Default,
  RunStore.Default,
  SessionStore.Default,
  ChoiceStore.Default,
  History.Default,
  Moves.Default,
  Grants.Default,
  Offers.Default,
  EngineCommands.Default,
  TurnContexts.Default,
  ProcessOwner.Default,
).pipe(
  Layer.provideMerge(Layer.unwrapEffect(Effect.map(Configuration, (found) => layerDatabase(statePath(found, ".db"))))),
)

/** Read from the bottom up: each line is built on those below it, and closed before them. */
export const layerServices = (machine: MakeMachine) =>
  PendingContext.Default.pipe(
    Layer.provideMerge(Scheduler.Default),
    Layer.provideMerge(Runs.Default),
    Layer.provideMerge(Launcher.Default),
    Layer.provideMerge(Layer.mergeAll(RunQueue.Default, Cards.Default, Bindings.Default, Offered.Default)),
    Layer.provideMerge(Layer.mergeAll(Delivery.Default, Router.Default, Desks.Default)),
    Layer.provideMerge(Bot.Default),
    Layer.provide(Layer.effectDiscard(checkDefaultEngine)),
    Layer.provideMerge(
      Layer.mergeAll(Engines.Default, Machines.Default, Workspace.Default, Spool.Default, layerRedacted),
    ),
    Layer.provideMerge(Layer.mergeAll(Secrets.Default, layerMovedChats, Layer.scoped(Machine, machine))),
    Layer.provideMerge(store),
    Layer.provideMerge(Layer.mergeAll(Lifecycle.Default, Extensions.Default, NodeFileSystem.layer)),
  )
