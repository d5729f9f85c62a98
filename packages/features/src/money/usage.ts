import {
  type Command,
  collection,
  describeQuota,
  engineKey,
  engineOf,
  enginesOn,
  type Feature,
  History,
  type Job,
  Machines,
  NO_CHAT,
  onMachine,
  PERIODS,
  Router,
  type RunnerThere,
  type Totals,
  usage as usageHint,
} from "@untether/bridge/api"
import { bold, counted, dollars, dotted, duration, lines, paragraphs, tokens } from "@untether/chat"
import { Configuration } from "@untether/config"
import { type Inspection, QuotaWindow } from "@untether/core"
import { Clock, Effect, Either, Schema } from "effect"

const Seen = Schema.Struct({ windows: Schema.Array(QuotaWindow), at: Schema.Number })

const describeLogin = (found: Inspection, now: number) => {
  if (found.expiresAt === undefined) return found.login
  return dotted(found.login, found.expiresAt > now ? `expires in ${duration(found.expiresAt - now)}` : "expired")
}

const bar = (percent: number) => {
  const filled = Math.round(Math.min(100, Math.max(0, percent)) / 10)
  return "▰".repeat(filled) + "▱".repeat(10 - filled)
}

const spending = (title: string, totals: Totals | undefined) =>
  `${title}: ${
    totals
      ? dotted(
          counted(totals.runs, "run"),
          totals.costUsd > 0 && dollars(totals.costUsd),
          `${tokens(totals.inputTokens)} tokens in, ${tokens(totals.outputTokens)} out`,
        )
      : "nothing"
  }`

/** `/usage`. Quota comes from the engine's protocol, either asked for or as last told with a turn. */
export const usage: Feature = Effect.gen(function* () {
  const seen = yield* collection("quota", Seen)
  const remember = (engine: Pick<Job, "machine" | "engine">, windows: ReadonlyArray<QuotaWindow> = []) =>
    windows.length === 0
      ? Effect.void
      : Effect.flatMap(Clock.currentTimeMillis, (at) => seen.set(NO_CHAT, engineKey(engine), { windows, at }))

  const refresh = (engine: Pick<Job, "machine" | "engine">, runner: RunnerThere) =>
    Effect.either(
      Effect.flatMap(Effect.timeout(runner.quota ?? Effect.succeed([]), "15 seconds"), (found) =>
        remember(engine, found),
      ),
    )

  const command: Command = {
    name: "usage",
    description: "Quota, tokens and cost",
    overtakable: true,
    onText: Effect.fnUntraced(function* ({ place, args }) {
      if (!/^(debug)?$/i.test(args)) return yield* usageHint("/usage [debug]")
      const engine = engineOf(yield* (yield* Router).resolve(place))
      const runner = yield* (yield* enginesOn(engine)).runner(engine.engine)
      const asked = yield* refresh(engine, runner)
      const isAway = (yield* Machines).isAway(engine)
      const now = yield* Clock.currentTimeMillis
      const quota = yield* seen.get(NO_CHAT, engineKey(engine))
      const current = quota?.windows.filter(({ resetsAt = now }) => resetsAt >= now) ?? []
      const history = yield* History
      const since = (day: string) =>
        Effect.map(history.totalsSince(day), (all) => all.find(({ engine }) => engine === runner.id))
      const login = args && runner.inspect ? yield* Effect.option(runner.inspect) : undefined
      return paragraphs(
        bold(`📊 ${runner.id}${onMachine(yield* (yield* Configuration).current, engine)}`),
        lines(...current.map((window) => `${bar(window.usedPercent)} ${describeQuota(window, now)}`)),
        isAway
          ? "That machine is away, so its quota could not be read just now."
          : current.length === 0 && runner.quota && "It reports no quota, as is usual with an API key.",
        lines(spending("Today", yield* since(PERIODS.today(now))), spending("7 days", yield* since(PERIODS.week(now)))),
        args !== "" &&
          lines(
            `Quota read: ${quota ? `${duration(now - quota.at)} ago` : "never"}`,
            `Last error: ${Either.isLeft(asked) ? asked.left.message : "none"}`,
            `Login: ${login?._tag === "Some" ? describeLogin(login.value, now) : "unknown"}`,
          ),
      )
    }),
  }
  return { commands: [command], afterRun: (run, result) => remember(run.job, result.usage?.quota) }
})
