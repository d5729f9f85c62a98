// All that a command or a feature may use. The built-in ones have no other way in than a plugin has.

export { Machine } from "@untether/machine"
export { Delivery, type Receipt } from "./delivery/delivery.ts"
export { OutgoingMessage } from "./delivery/outgoing.ts"
export { Spool } from "./delivery/spool.ts"
export { newId } from "./ids.ts"
export { download, downloadImages, downloadWhole, isImage, refuseFiles } from "./intake/attachments.ts"
export {
  type Answer,
  type Call,
  type Command,
  requireAdmin,
  type TapAnswer,
  type TapCall,
  usage,
  words,
} from "./intake/command.ts"
export { doubtBranch, doubtPromptBranch, MOST_PROJECT_BUTTONS } from "./intake/doubts.ts"
export { holdBack, offerPrompt, offerRetry } from "./intake/held.ts"
export { keepingTheirNames } from "./intake/names.ts"
export { PendingContext, quoted } from "./intake/pending-context.ts"
export { pointedAt } from "./intake/pointed-at.ts"
export { startPrompt } from "./intake/prompts.ts"
export type { Services } from "./intake/services.ts"
export { makeLanes } from "./lanes.ts"
export { type EndReason, Lifecycle } from "./lifecycle.ts"
export { LIMITS } from "./limits.ts"
export { EngineCommands, menuName } from "./machines/engine-commands.ts"
export { Engines, type KnownEngine } from "./machines/engines.ts"
export { enginesOn, knownEngine, knownEngines, type RunnerThere, readyAnywhere } from "./machines/machine-engines.ts"
export { type MachineHandle, Machines, machineFor, workspaceFor } from "./machines/machines.ts"
export type { Feature } from "./plugins/feature.ts"
export type { Plugin, PluginCommand, PluginTransport } from "./plugins/plugin.ts"
export { Problem, problem } from "./problem.ts"
export { Grants, type SessionRef } from "./requests/grants.ts"
export type { Arrival } from "./routing/arrival.ts"
export { Bindings } from "./routing/bindings.ts"
export { deskOwner, deskPlace } from "./routing/desk-place.ts"
export { Desks, type KnownDeskSession } from "./routing/desks.ts"
export { checkoutOf, type Folder, machineOfContext } from "./routing/folders.ts"
export type { Context } from "./routing/footer-lines.ts"
export {
  addressOfTenant,
  carryOn,
  carryOnPrompt,
  Job,
  originOf,
  type Predecessor,
  sequel,
  sessionKeyOf,
  taskOf,
  tenantOf,
  titleOf,
  withContext,
} from "./routing/job.ts"
export { namedContext } from "./routing/named-context.ts"
export { Offered } from "./routing/offered.ts"
export {
  configuredChats,
  managesTopics,
  ownerOf,
  Place,
  placeIn,
  placeOf,
  projectOfChat,
  scopeOf,
  topicScope,
} from "./routing/place.ts"
export { binding, describeContext, engineOf, onMachine, type Route, type RoutingFacts } from "./routing/route.ts"
export { type Routed, Router, UNBOUND } from "./routing/router.ts"
export { editGap } from "./runs/execute/progress.ts"
export {
  type Draft,
  type EditedPrompt,
  Extensions,
  type Garnish,
  type Hooks,
  type PointedAt,
  type RunningWork,
  type ScheduledWork,
} from "./runs/hooks/extensions.ts"
export { heldTo, levelNow } from "./runs/level.ts"
export { Offers } from "./runs/offers.ts"
export { Runs } from "./runs/runs.ts"
export { startAhead } from "./runs/start-ahead.ts"
export type { Run } from "./runs/state/run.ts"
export { Checkpoint, OVER_BUDGET, type Result } from "./runs/state/state.ts"
export { turnSettings } from "./runs/turn-settings.ts"
export { costLine, describeQuota } from "./runs/view/footer.ts"
export { type Entry as ScheduleEntry, Scheduler } from "./schedule/scheduler.ts"
export { Secrets } from "./secrets.ts"
export { choose, chosen, isOn, resolveSettings, type Sourced } from "./settings/resolve.ts"
export { type Option, SETTINGS, type SettingName } from "./settings/settings.ts"
export { Bot, Setup } from "./setup.ts"
export { listedCommands } from "./startup/menu.ts"
export { ChoiceStore, Choices } from "./store/choices.ts"
export { collection, NO_CHAT } from "./store/collection.ts"
export { Database } from "./store/database.ts"
export { dayOf, History, PastRun, PERIODS, Totals } from "./store/history.ts"
export { Inbox, type Once } from "./store/inbox.ts"
export { engineKey, type MachineRef, machineOf } from "./store/keys.ts"
export { Moves } from "./store/moves.ts"
export { Origin, origins, RunOrigin } from "./store/origins.ts"
export { indexHistory, searchHistory } from "./store/search.ts"
export { findPhrases, type Phrase, phrasesOf } from "./store/search-words.ts"
export { ANY_DIRECTORY, type Owner, SessionStore } from "./store/sessions.ts"
