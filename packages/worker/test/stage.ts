import { isRequest } from "@untether/core"
import type { JournalEntry, MachineConfig, MachineMethods, TurnRequest } from "@untether/machine"
import { Chunk, Effect, Schedule, Stream } from "effect"

export const configFor = (engine: string, change: Partial<MachineConfig> = {}): MachineConfig => ({
  engines: [{ id: engine, options: {}, allow: { names: [], prefixes: [] }, reapOrphans: true }],
  privatePaths: [],
  pool: { idle: 600, backgroundHold: 600, sessions: 8 },
  silence: {},
  ...change,
})

export const requestFor = (turnId: string, change: Partial<TurnRequest> = {}): TurnRequest => ({
  ...{ turnId, engine: "scripted", cwd: process.cwd(), settings: { level: "ask" } },
  ...{ tenant: "chat", context: "", ...change },
})

export const begin = (machine: MachineMethods, turnId: string, text: string, change?: Partial<TurnRequest>) =>
  Effect.zipRight(machine.OpenTurn(requestFor(turnId, change)), machine.StartTurn({ turnId, prompt: { text } }))

export const journalOf = (machine: MachineMethods, turnId: string, after = 0) =>
  Effect.map(Stream.runCollect(machine.Events({ turnId, after })), Chunk.toReadonlyArray)

export const entryWhere = (machine: MachineMethods, turnId: string, holds: (entry: JournalEntry) => boolean) =>
  Effect.flatten(Stream.runHead(Stream.filter(machine.Events({ turnId, after: 0 }), holds)))

export const endOf = Effect.fnUntraced(function* (machine: MachineMethods, turnId: string) {
  const { event, limit } = yield* entryWhere(machine, turnId, ({ event }) => event._tag === "Completed")
  return event._tag === "Completed" ? { ...event, limit } : yield* Effect.dieMessage("The turn has no end.")
})

export const eventually = <A, E, R>(look: Effect.Effect<A, E, R>, holds: (value: A) => unknown) =>
  Effect.retry(
    Effect.filterOrFail(look, (value) => Boolean(holds(value))),
    Schedule.spaced("20 millis"),
  )

/** Waits for the turn's first request, and gives its id. */
export const requestOf = (machine: MachineMethods, turnId: string) =>
  Effect.map(
    entryWhere(machine, turnId, ({ event }) => event._tag === "Action" && isRequest(event.detail)),
    ({ event }) => (event._tag === "Action" ? event.id : ""),
  )

export const untilBegun = (machine: MachineMethods, turnId: string) =>
  entryWhere(machine, turnId, ({ event }) => event._tag === "Started")
