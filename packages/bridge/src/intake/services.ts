import type { FileSystem } from "@effect/platform/FileSystem"
import type { Transport } from "@untether/chat"
import type { Configuration } from "@untether/config"
import type { Machine, Workspace } from "@untether/machine"
import type { Delivery } from "../delivery/delivery.ts"
import type { Spool } from "../delivery/spool.ts"
import type { Lifecycle } from "../lifecycle.ts"
import type { EngineCommands } from "../machines/engine-commands.ts"
import type { Engines } from "../machines/engines.ts"
import type { Machines } from "../machines/machines.ts"
import type { Grants } from "../requests/grants.ts"
import type { Bindings } from "../routing/bindings.ts"
import type { Desks } from "../routing/desks.ts"
import type { Offered } from "../routing/offered.ts"
import type { Router } from "../routing/router.ts"
import type { Extensions } from "../runs/hooks/extensions.ts"
import type { Offers } from "../runs/offers.ts"
import type { Runs } from "../runs/runs.ts"
import type { Scheduler } from "../schedule/scheduler.ts"
import type { Secrets } from "../secrets.ts"
import type { Bot, Setup } from "../setup.ts"
import type { ChoiceStore } from "../store/choices.ts"
import type { Database } from "../store/database.ts"
import type { History } from "../store/history.ts"
import type { Inbox } from "../store/inbox.ts"
import type { Moves } from "../store/moves.ts"
import type { SessionStore } from "../store/sessions.ts"
import type { PendingContext } from "./pending-context.ts"

/** All that a command or a feature may ask for. */
export type Services =
  | Bindings
  | Bot
  | ChoiceStore
  | Configuration
  | Database
  | Delivery
  | Desks
  | EngineCommands
  | Engines
  | Extensions
  | FileSystem
  | Grants
  | History
  | Inbox
  | Lifecycle
  | Machine
  | Machines
  | PendingContext
  | Moves
  | Offered
  | Offers
  | Router
  | Runs
  | Scheduler
  | Secrets
  | SessionStore
  | Setup
  | Spool
  | Transport
  | Workspace
