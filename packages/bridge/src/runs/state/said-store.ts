import { AgentMessage } from "@untether/core"
import { Effect } from "effect"
import { collection } from "../../store/collection.ts"

/** What the agent has said in each turn that is under way, for when the bridge and the worker are both lost. */
export const saidStore = Effect.map(collection("said", AgentMessage), (records) => ({
  set: (turnId: string, id: string, message: AgentMessage) => records.set(turnId, id, message),
  /** Oldest first. */
  get: (turnId: string) => Effect.map(records.list(turnId), (rows) => rows.map(({ value }) => value)),
  remove: (turnIds: ReadonlyArray<string>) => Effect.forEach(turnIds, (id) => records.remove(id), { discard: true }),
}))
