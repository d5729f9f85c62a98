import {
  code,
  dollars,
  dotted,
  duration,
  gist,
  inline,
  italic,
  join,
  lines,
  type Piece,
  tokens,
  untappable,
} from "@untether/chat"
import type { Config } from "@untether/config"
import type { QuotaWindow, Usage } from "@untether/core"
import { describeContext, onMachine } from "../../routing/route.ts"
import type { Run } from "../state/run.ts"

const QUOTA_ALWAYS_FROM = 70

/** `done · claude · 2m 10s · step 4`. */
export const header = (state: string, { job, status, activity }: Run, now: number): string =>
  dotted(state, job.engine, duration(now - (status.startedAt ?? now)), activity.count > 0 && `step ${activity.count}`)

/** What was typed in a terminal, which the chat has no message for. */
export const deskPrompt = ({ job, status }: Run): Piece =>
  status.atDesk &&
  status.unprompted &&
  job.prompt.text.trim() !== "" &&
  italic(untappable(`› ${gist(job.prompt.text, 160)}`))

/** `claude-opus-4-6-20260101` is `opus 4.6`, and `openai/gpt-5` is `gpt-5`. */
const shortModel = (model: string): string => {
  const [, family, major, minor] = /claude-([a-z]+)-(\d+)(?:[-.](\d{1,2})(?!\d))?/.exec(model) ?? []
  return family ? `${family} ${major}${minor ? `.${minor}` : ""}` : gist(model.split("/").at(-1) ?? model, 40)
}

/** `🏷 dir: shop @fix/cart | opus 4.6 · plan`. A reply to it is routed by its first part. */
export const contextLine = ({ job, status }: Run, config: Config, usage?: Usage): Piece => {
  const context = job.folder ? gist(job.folder.directory, 200) : describeContext(config, job)
  const model = status.model ?? status.settings?.model.value
  const fill = usage?.context?.size ? Math.round((100 * usage.context.used) / usage.context.size) : undefined
  const reasoning = status.hasReasoning !== false && status.settings?.reasoning.value
  const how = dotted(
    model && shortModel(model),
    reasoning && `${reasoning} reasoning`,
    status.permissions,
    status.atDesk && "🖥 at the desk",
    job.trigger,
    fill !== undefined && `${fill}% context used`,
  )
  // As code, a branch is not taken for a mention.
  const machine = onMachine(config, job)
  const where = context ? inline("dir: ", job.branch || job.folder ? code(context) : context, machine) : machine.trim()
  return (where || how) && inline("🏷 ", join(" | ", [where, how]))
}

/** `💰 $0.42 · 12.4k tokens in, 3.2k out`, as far as the engine reported it. `took` is for where no header gives the time. */
export const costLine = ({ costUsd, inputTokens = 0, outputTokens = 0 }: Usage, took?: number): string | false =>
  Boolean(costUsd || inputTokens) &&
  `💰 ${dotted(
    Boolean(costUsd) && dollars(costUsd ?? 0),
    inputTokens + outputTokens > 0 && `${tokens(inputTokens)} tokens in, ${tokens(outputTokens)} out`,
    took !== undefined && duration(took),
  )}`

/** `5h: 45% used, resets in 2h 15m`. */
export const describeQuota = ({ name, usedPercent, resetsAt }: QuotaWindow, now: number): string =>
  `${name}: ${Math.round(usedPercent)}% used${resetsAt !== undefined && resetsAt > now ? `, resets in ${duration(resetsAt - now)}` : ""}`

export const quotaLine = (quota: ReadonlyArray<QuotaWindow>, wanted: boolean, now: number): Piece => {
  const current = quota.filter(({ resetsAt = Number.POSITIVE_INFINITY }) => resetsAt > now)
  const pressing = current.some(({ name, usedPercent }) => name === "5h" && usedPercent >= QUOTA_ALWAYS_FROM)
  return (
    current.length > 0 && (wanted || pressing) && lines(...current.map((window) => `⚡ ${describeQuota(window, now)}`))
  )
}
