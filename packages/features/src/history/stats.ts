import {
  type Command,
  enginesOn,
  History,
  knownEngines,
  PERIODS,
  type Place,
  Router,
  type Totals,
  usage,
  words,
} from "@untether/bridge/api"
import { bold, counted, dollars, dotted, duration, inline, lines, paragraphs } from "@untether/chat"
import { Clock, Effect, Record } from "effect"

const TITLES = { today: "today", week: "in the last 7 days", all: "in all" }

type Figures = Pick<Totals, "runs" | "actions" | "durationMs" | "costUsd">

const figures = ({ runs, actions, durationMs, costUsd }: Figures) =>
  dotted(counted(runs, "run"), counted(actions, "action"), duration(durationMs), costUsd > 0 && dollars(costUsd))

const sum = (all: ReadonlyArray<Totals>): Figures => {
  const of = (key: keyof Figures) => all.reduce((total, each) => total + each[key], 0)
  return { runs: of("runs"), actions: of("actions"), durationMs: of("durationMs"), costUsd: of("costUsd") }
}

const logins = Effect.fnUntraced(function* (place: Place) {
  const engines = yield* enginesOn(yield* (yield* Router).resolve(place))
  const state = (id: string) =>
    Effect.flatMap(engines.runner(id), (runner) => runner.inspect ?? Effect.succeed({ login: "unknown" })).pipe(
      Effect.match({ onSuccess: ({ login }) => login, onFailure: ({ message }) => message }),
      Effect.map((login) => inline(bold(id), `: ${login}`)),
    )
  return lines(
    ...(yield* Effect.forEach(yield* engines.ready, ({ engine }) => state(engine.id), { concurrency: "unbounded" })),
  )
})

export const stats: Command = {
  name: "stats",
  description: "Runs by engine",
  overtakable: true,
  onText: Effect.fnUntraced(function* ({ place, args }) {
    const given = yield* words(args.toLowerCase())
    if (given.join() === "auth") return yield* logins(place)
    const period = Record.keys(PERIODS).find((name) => given.includes(name)) ?? "today"
    const [named, ...surplus] = given.filter((word) => word !== period)
    const known = (yield* knownEngines).some(({ engine }) => engine.id === named)
    if (surplus.length > 0 || (named !== undefined && !known))
      return yield* usage("/stats [engine] [today | week | all], or /stats auth")

    const now = yield* Clock.currentTimeMillis
    const all = (yield* (yield* History).totalsSince(PERIODS[period](now))).filter(
      ({ engine }) => (named ?? engine) === engine,
    )
    if (all.length === 0) return `No runs ${named ? `of ${named} ` : ""}${period === "all" ? "yet" : TITLES[period]}.`
    const entry = (totals: Totals) =>
      lines(
        inline(bold(totals.engine), `: ${figures(totals)}`),
        dotted(
          `${totals.runs - totals.triggered} manual`,
          `${totals.triggered} triggered`,
          `last ${duration(now - totals.lastAt)} ago`,
        ),
      )
    return paragraphs(
      bold(`📊 Runs ${TITLES[period]}`),
      ...all.map(entry),
      inline(bold("Total"), `: ${figures(sum(all))}`),
    )
  }),
}
