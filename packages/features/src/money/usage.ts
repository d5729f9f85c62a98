import {
  type Command,
  collection,
  describeQuota,
  Engines,
  engineKey,
  type Feature,
  History,
  type Job,
  NO_CHAT,
  PERIODS,
  Router,
  type Totals,
  usage as usageHint,
} from "@untether/bridge/api"
import { bold, counted, dollars, dotted, duration, lines, paragraphs, tokens } from "@untether/chat"
import { type Inspection, QuotaWindow, type Runner } from "@untether/core"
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

  const refresh = (runner: Runner) =>
    Effect.either(
      Effect.flatMap(Effect.timeout(runner.quota ?? Effect.succeed([]), "15 seconds"), (found) =>
        remember({ engine: runner.id }, found),
      ),
    )

  const command: Command = {
    name: "usage",
    description: "Quota, tokens and cost",
    onText: Effect.fnUntraced(function* ({ place, args }) {
      if (!/^(debug)?$/i.test(args)) return yield* usageHint("/usage [debug]")
      const runner = yield* (yield* Engines).runner((yield* (yield* Router).resolve(place)).engine.value)
      const asked = yield* refresh(runner)
      const now = yield* Clock.currentTimeMillis
      const quota = yield* seen.get(NO_CHAT, engineKey({ engine: runner.id }))
      const current = quota?.windows.filter(({ resetsAt = now }) => resetsAt >= now) ?? []
      const history = yield* History
      const since = (day: string) =>
        Effect.map(history.totalsSince(day), (all) => all.find(({ engine }) => engine === runner.id))
      const login = args && runner.inspect ? yield* Effect.option(runner.inspect) : undefined
      return paragraphs(
        bold(`📊 ${runner.id}`),
        lines(...current.map((window) => `${bar(window.usedPercent)} ${describeQuota(window, now)}`)),
        current.length === 0 && runner.quota && "It reports no quota, as is usual with an API key.",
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
