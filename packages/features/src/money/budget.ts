import { dayOf, type Feature, History, isOn, OVER_BUDGET, problem, type Run, Runs } from "@untether/bridge/api"
import { dollars } from "@untether/chat"
import { type Config, Configuration } from "@untether/config"
import { Clock, Effect } from "effect"

interface Spending {
  readonly run: number
  /** Across all chats, this run included. */
  readonly day: number
}

/** Each limit that is set, with how much of it is spent. */
const limitsSet = (
  { max_cost_per_run, max_cost_per_day, warn_at_pct }: Config["cost_budget"],
  { run, day }: Spending,
) =>
  [
    { period: "run", title: "This run", spent: run, limit: max_cost_per_run },
    { period: "day", title: "Today", spent: day, limit: max_cost_per_day },
  ].flatMap(({ period, title, spent, limit }) =>
    limit === undefined
      ? []
      : {
          period,
          left: limit - spent,
          near: spent > 0 && spent >= (limit * warn_at_pct) / 100,
          text: `${title}: ${dollars(spent)} of the ${dollars(limit)} budget`,
        },
  )

const checks = ({ status }: Run) => status.settings !== undefined && isOn(status.settings.budget)
const enforces = (run: Run) => checks(run) && run.status.settings !== undefined && isOn(run.status.settings.autoCancel)

/** Warns near a limit and, with `auto_cancel`, stops at it. Only dollars that an engine reports count. */
export const budget: Feature = Effect.gen(function* () {
  const configuration = yield* Configuration
  const history = yield* History
  const runs = yield* Runs

  const limitsFor = Effect.fnUntraced(function* (run: Run, cost: number) {
    const finished = yield* history.totalsSince(dayOf(yield* Clock.currentTimeMillis))
    const others = runs.all().flatMap((other) => (other === run ? [] : (other.status.usage ?? [])))
    const day = [...finished, ...others].reduce((sum, { costUsd = 0 }) => sum + costUsd, cost)
    return limitsSet((yield* configuration.current).cost_budget, { run: cost, day })
  })

  return {
    beforeRun: Effect.fnUntraced(function* (run) {
      const limits = enforces(run) ? yield* limitsFor(run, 0) : []
      const spent = limits.find(({ left }) => left <= 0)
      if (spent)
        return yield* problem(
          `🛑 ${spent.text} is spent, so this was not run. Raise \`cost_budget.max_cost_per_${spent.period}\`, or switch auto-cancel off in /config.`,
        )
      return limits.length > 0 ? { maxCostUsd: Math.min(...limits.map(({ left }) => left)) } : undefined
    }),
    onReport: Effect.fnUntraced(function* (run, report) {
      // The report covers one turn, and the status all of the run's.
      const spent = run.status.usage?.costUsd
      if (report.kind !== "usage" || !spent || !enforces(run)) return
      if ((yield* limitsFor(run, spent)).some(({ left }) => left <= 0)) yield* runs.stop(run, OVER_BUDGET)
    }),
    garnish: Effect.fnUntraced(function* (run, { usage }) {
      if (!checks(run) || usage?.costUsd === undefined) return undefined
      const near = (yield* limitsFor(run, usage.costUsd)).filter((each) => each.near)
      return { lines: near.map(({ left, text }) => `${left <= 0 ? "🛑" : "⚠️"} ${text}`) }
    }),
  }
})
