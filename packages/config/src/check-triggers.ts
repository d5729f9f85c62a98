import { Cron as Croner } from "croner"
import { namesLoopback } from "./address.ts"
import type { Cron, Triggers, Webhook } from "./config.ts"
import { type Checked, type Fault, missing, unless } from "./faults.ts"
import type { KeyPath } from "./table.ts"
import { CRON_OPTIONS, type CronTable, type TriggersTable, type WebhookTable } from "./trigger-schema.ts"

type Written = typeof TriggersTable.Type

const NEEDS = {
  agent_run: "prompt_template",
  file_write: "file_path",
  http_forward: "forward_url",
  notify_only: "message_template",
  http_get: "url",
  http_post: "url",
  file_read: "file_path",
} as const

const hasTarget = (hook: typeof WebhookTable.Type): hook is Webhook => hook[NEEDS[hook.action]] !== undefined

const hasSource = (cron: typeof CronTable.Type): cron is Cron =>
  cron.fetch === undefined || cron.fetch[NEEDS[cron.fetch.type]] !== undefined

const keyOf = (kind: "crons" | "webhooks", index: number): KeyPath => ["triggers", kind, String(index)]

/** Every cron and webhook, with where it is written. */
export const eachTrigger = ({ crons, webhooks }: Written) => [
  ...crons.map((trigger, index) => ({ trigger, at: keyOf("crons", index) })),
  ...webhooks.map((trigger, index) => ({ trigger, at: keyOf("webhooks", index) })),
]

const repeats = (kind: "crons" | "webhooks", name: string, values: ReadonlyArray<string>): Array<Fault> => {
  const first = new Map(values.map((value, index) => [value, index] as const).reverse())
  return values.flatMap((value, index) =>
    first.get(value) === index
      ? []
      : [{ key: [...keyOf(kind, index), name], says: "repeats an earlier one. Change it." }],
  )
}

const cronFaults = (cron: typeof CronTable.Type, index: number): Array<Fault> => {
  const at = keyOf("crons", index)
  const { fetch, prompt, prompt_template } = cron
  return [
    ...((prompt ?? prompt_template) ? [] : [missing([...at, "prompt"], "Set it, or `prompt_template`.")]),
    ...(fetch && !hasSource(cron) ? [missing([...at, "fetch", NEEDS[fetch.type]], `\`${fetch.type}\` needs it.`)] : []),
  ]
}

const webhookFaults = (hook: typeof WebhookTable.Type, index: number): Array<Fault> => {
  const at = keyOf("webhooks", index)
  const { action, auth, secret } = hook
  return [
    ...(secret || auth === "none" ? [] : [missing([...at, "secret"], `\`${auth}\` needs it.`)]),
    ...(hasTarget(hook) ? [] : [missing([...at, NEEDS[action]], `\`${action}\` needs it.`)]),
  ]
}

/** The rules that span several keys. */
export const checkTriggers = (triggers: Written): Checked<Triggers> => {
  const { crons, webhooks } = triggers
  const faults = [
    ...crons.flatMap(cronFaults),
    ...webhooks.flatMap(webhookFaults),
    ...repeats(
      "crons",
      "id",
      crons.map(({ id }) => id),
    ),
    ...repeats(
      "webhooks",
      "id",
      webhooks.map(({ id }) => id),
    ),
    ...repeats(
      "webhooks",
      "path",
      webhooks.map(({ path }) => path),
    ),
  ]
  return unless(faults, { ...triggers, crons: crons.filter(hasSource), webhooks: webhooks.filter(hasTarget) })
}

/** A webhook with no auth is served beyond loopback only if that was asked for. */
export const mayServe = ({ server, allow_unauthenticated_webhooks }: Written, { auth }: Pick<Webhook, "auth">) =>
  auth !== "none" || allow_unauthenticated_webhooks || namesLoopback(server.host)

const NOT_SERVED =
  "is `none` on a server beyond loopback, so it is not served. Give it a secret, or set `triggers.allow_unauthenticated_webhooks`."

export const triggerWarnings = (
  triggers: Written,
  known: { readonly project: ReadonlyArray<string>; readonly engine: ReadonlyArray<string> },
): ReadonlyArray<Fault> => [
  ...eachTrigger(triggers).flatMap(({ trigger, at }) =>
    (["project", "engine"] as const).flatMap((name) => {
      const value = trigger[name]
      return value === undefined || known[name].includes(value)
        ? []
        : [{ key: [...at, name], says: `names no known ${name}. Correct it before the trigger fires.` }]
    }),
  ),
  ...triggers.webhooks.flatMap((hook, index) =>
    mayServe(triggers, hook) ? [] : [{ key: [...keyOf("webhooks", index), "auth"], says: NOT_SERVED }],
  ),
  ...triggers.crons.flatMap(({ schedule }, index) =>
    new Croner(schedule, CRON_OPTIONS).nextRun(new Date(0))
      ? []
      : [{ key: [...keyOf("crons", index), "schedule"], says: "names a day that never comes, so it will not fire." }],
  ),
]
