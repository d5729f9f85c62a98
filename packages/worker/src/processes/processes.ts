import { parse } from "node:path"
import { marksOf } from "@untether/core"
import { Array as Arr, Effect } from "effect"
import { identityOf, type Lineage, type ProcessFacts } from "./facts.ts"
import { linux } from "./linux.ts"
import { macos } from "./macos.ts"

const inspector = process.platform === "linux" ? linux : macos()

export const { outputPath } = inspector

/** Those that have ended meanwhile are left out. */
export const inspectProcesses = (pids: ReadonlyArray<number>): Effect.Effect<ReadonlyArray<ProcessFacts>> =>
  pids.length === 0 ? Effect.succeed([]) : Effect.promise(() => inspector.inspect(pids))

/** The processes of a program, run itself or by an interpreter, that read from a terminal. */
export const inTerminals = Effect.fnUntraced(function* (program: string) {
  const isIt = (word: string) => parse(word).name.replace(/^\./, "") === program
  const all = yield* Effect.promise(inspector.commands)
  const found = yield* inspectProcesses(
    all.flatMap(({ pid, command }) => (command.split(" ", 2).some(isIt) ? pid : [])),
  )
  return found.filter(({ stdin }) => stdin.kind === "terminal")
})

/** Whether each of them is still running, and its pid has not gone to another. */
export const areRunning = (processes: ReadonlyArray<Lineage>): Effect.Effect<boolean> =>
  Effect.promise(async () => {
    const now = new Set((await inspector.lineages(processes.map(({ pid }) => pid))).map(identityOf))
    return processes.every((each) => now.has(identityOf(each)))
  })

export interface MarkedProcess extends ProcessFacts {
  readonly mark: string
}

/**
 * The processes whose mark starts with `prefix`. A process can clear or overwrite its environment, so one without a
 * mark has its parent's, or the one that it had in `earlier`.
 */
export const findProcesses = Effect.fnUntraced(function* (prefix: string, earlier: ReadonlyArray<MarkedProcess>) {
  const marks = new Map(yield* marksOf(prefix))
  if (marks.size === 0 && earlier.length === 0) return []
  const all = yield* Effect.promise(() => inspector.lineages())
  const remembered = new Map(earlier.map((each) => [identityOf(each), each.mark]))
  for (const each of all) {
    const mark = remembered.get(identityOf(each))
    if (mark !== undefined && !marks.has(each.pid)) marks.set(each.pid, mark)
  }
  const children = Arr.groupBy(all, ({ parent }) => String(parent))
  // A map's iterator also visits what is added on the way.
  for (const [parent, mark] of marks)
    for (const { pid } of children[parent] ?? []) if (!marks.has(pid)) marks.set(pid, mark)
  const found = yield* inspectProcesses([...marks.keys()])
  return found.map((each): MarkedProcess => ({ ...each, mark: marks.get(each.pid) ?? "" }))
})
