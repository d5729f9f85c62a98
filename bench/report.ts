import { availableParallelism, cpus, loadavg, totalmem } from "node:os"
import { Duration, Effect } from "effect"

export type Row = Readonly<Record<string, string | number | undefined>>

export interface Benchmark {
  readonly id: string
  /** What is measured and how, in a sentence or two. */
  readonly method: string
  readonly rows: Effect.Effect<ReadonlyArray<Row>, Error>
}

export const median = (values: ReadonlyArray<number>) => values.toSorted((a, b) => a - b)[values.length >> 1]

export const ratio = (value = Number.NaN, base = Number.NaN) => `${(value / base).toFixed(2)}×`

export const millisOf = <E, R>(effect: Effect.Effect<unknown, E, R>) =>
  Effect.map(Effect.timed(effect), ([took]) => Duration.toMillis(took))

/** Measures at the usual size and at ten times it, and gives both rows, then the ratio of each figure. */
export const atBothSizes = <E>(usual: number, measure: (size: number) => Effect.Effect<Row, E>) =>
  Effect.zipWith(measure(usual), measure(usual * 10), (small, large): ReadonlyArray<Row> => {
    const growth = Object.entries(small).map(([name, base]) => {
      const value = large[name]
      return [name, typeof base === "number" && typeof value === "number" && base > 0 ? ratio(value, base) : ""]
    })
    return [small, large, Object.fromEntries(growth)]
  })

export interface Timing {
  readonly ms: number
  /** What the job takes without untether. */
  readonly alone?: number | undefined
  /** The slowest reply to another chat's `/ping` meanwhile. */
  readonly ping?: number | undefined
  readonly peakMb?: number | undefined
}

/** Times some steps at the usual size and at ten times it. Each step gets a row, which ends with the larger size's details. */
export const stepsAtBothSizes = <E>(
  usual: number,
  unit: string,
  measure: (size: number) => Effect.Effect<Readonly<Record<string, Timing>>, E>,
) =>
  Effect.zipWith(
    measure(usual),
    measure(usual * 10),
    (small, large): ReadonlyArray<Row> =>
      Object.entries(large).map(([step, { ms, alone, ping, peakMb }]) => ({
        ms: step,
        [`${cell(usual)} ${unit}`]: small[step]?.ms,
        [`${cell(usual * 10)} ${unit}`]: ms,
        alone,
        "slowest `/ping`": ping,
        "peak MB": peakMb,
      })),
  )

const cell = (value: Row[string] = "–") =>
  typeof value === "number" ? value.toLocaleString("en-AU", { maximumFractionDigits: value < 10 ? 1 : 0 }) : value

export const table = (rows: ReadonlyArray<Row>) => {
  const names = Object.keys(rows[0] ?? {})
  const lines = [names, names.map(() => "---"), ...rows.map((row) => names.map((name) => cell(row[name])))]
  return rows.length === 0 ? "" : lines.map((cells) => `| ${cells.join(" | ")} |\n`).join("")
}

export const hardware = () =>
  [
    `${cpus()[0]?.model} × ${availableParallelism()}`,
    `${Math.round(totalmem() / 2 ** 30)} GB`,
    `${process.platform} ${process.arch}`,
    `Node ${process.versions.node}`,
    `load ${loadavg()[0]?.toFixed(1)} at the start.`,
  ].join(", ")
