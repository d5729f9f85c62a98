import type { Engine } from "@untether/core/engine"
import { Either } from "effect"
import { RESERVED_ALIASES } from "./check-projects.ts"
import type { Cron } from "./config.ts"
import { check, type Fault, faultsOf } from "./faults.ts"
import { EngineTable } from "./schema.ts"
import { type Table, tableAt, valueAt } from "./table.ts"

const isFreeId = (id: string) => /^[a-z0-9_]{1,32}$/.test(id) && !RESERVED_ALIASES.includes(id)

const declaresAgent = (tables: Table, id: string) => valueAt(tables, [id, "acp"]) !== undefined

/** The engines given, and those that an `acp` table declares. */
export const engineIds = (tables: Table, engines: ReadonlyArray<Engine>): ReadonlyArray<string> => [
  ...new Set([
    ...engines.map(({ id }) => id),
    ...Object.keys(tables).filter((id) => declaresAgent(tables, id) && isFreeId(id)),
  ]),
]

const faultsIn = (tables: Table, id: string, engine: Engine | undefined): ReadonlyArray<Fault> => {
  const at = ["engines", id]
  if (declaresAgent(tables, id) && !isFreeId(id))
    return [{ key: at, says: "needs another name: up to 32 of `a-z`, `0-9` and `_`, and not a command's." }]
  const shared = faultsOf(check(EngineTable, tables[id], at))
  const own = engine?.configure(tables[id])
  if (shared.length > 0 || !own || Either.isRight(own)) return shared
  return [{ key: [...at, ...own.left.key.split(".").filter(Boolean)], says: `is not valid: ${own.left.problem}.` }]
}

/** Each fault's key is `engines`, the id, and what follows. */
export const engineFaults = (tables: Table, engines: ReadonlyArray<Engine>): ReadonlyArray<Fault> =>
  Object.keys(tables).flatMap((id) =>
    faultsIn(
      tables,
      id,
      engines.find((engine) => engine.id === id),
    ),
  )

/** One notice at most, for a word whose meaning changed. */
export const autoModeNotice = (
  tables: Table,
  crons: ReadonlyArray<Pick<Cron, "permission_mode" | "permissions">>,
  engines: ReadonlyArray<Engine>,
): ReadonlyArray<Fault> => {
  const withAuto = engines.filter(({ modes }) => modes?.auto !== undefined)
  const places = [
    ...withAuto.map(({ id }) => ({ at: ["engines", id], table: tableAt(tables, id) })),
    ...(withAuto.length > 0 ? crons : []).map((table, index) => ({ at: ["triggers", "crons", String(index)], table })),
  ]
  const found = places.find(({ table }) => table.permission_mode === "auto" && table.permissions === undefined)
  const says =
    "is `auto`, which now means the engine's own auto mode. Up to Python untether 0.35.4 it meant `plan-auto`. " +
    "Set `permissions` beside it to the one that you want."
  return found ? [{ key: [...found.at, "permission_mode"], says }] : []
}
