import { type Command, Moves, NO_CHAT, requireAdmin } from "@untether/bridge/api"
import { bold, code, dotted, duration, inline, lines, paragraphs } from "@untether/chat"
import { type Config, Configuration } from "@untether/config"
import { Clock, Effect, Ref } from "effect"
import { firstFew } from "../lists.ts"
import { BACK_TO_CONFIG } from "../settings/pages.ts"
import { servedWebhooks } from "./auth.ts"
import { activeCrons } from "./crons.ts"
import { triggerFirings } from "./records.ts"
import { chatOf, isCron, type Trigger } from "./target.ts"

const MOST_LISTED = 10

/** The triggers in force that report to a chat, or to any. */
export const triggersOf = (config: Config, moves: Moves, chat: string | undefined) => {
  const here = (trigger: Trigger) => chat === undefined || chatOf(config, moves, trigger) === chat
  return { crons: activeCrons(config.triggers).filter(here), webhooks: servedWebhooks(config.triggers).filter(here) }
}

const page = Effect.fnUntraced(function* (chat: string, paused: boolean) {
  const { crons, webhooks } = triggersOf(yield* (yield* Configuration).current, yield* Moves, chat)
  const now = yield* Clock.currentTimeMillis
  const fired = new Map((yield* (yield* triggerFirings).list(NO_CHAT)).map(({ key, value }) => [key, value]))
  const entry = (trigger: Trigger) => {
    const last = fired.get(trigger.id)
    const when = last === undefined ? "never fired" : `fired ${duration(now - last)} ago`
    const source = isCron(trigger) ? trigger.schedule : trigger.path
    return inline(`• ${trigger.id} · `, code(source), ` · ${dotted(trigger.project, trigger.engine, when)}`)
  }
  const section = (title: string, all: ReadonlyArray<Trigger>) =>
    all.length > 0 && lines(bold(title), firstFew(all, MOST_LISTED, entry))
  const body = paragraphs(
    bold("Triggers"),
    paused && "⏸ Paused in every chat, until you resume them or the bridge restarts.",
    section("Crons", crons),
    section("Webhooks", webhooks),
    crons.length + webhooks.length === 0 && "No cron or webhook reports to this chat.",
  )
  const toggle = paused
    ? { label: "▶️ Resume", data: "triggers:resume:" }
    : { label: "⏸ Pause all", data: "triggers:pause:" }
  return { body, buttons: [[toggle, BACK_TO_CONFIG]] }
})

export const triggersPage = (paused: Ref.Ref<boolean>): Command => ({
  name: "triggers",
  configPage: "Triggers",
  listed: ({ triggers }) => triggers.enabled,
  onTap: Effect.fnUntraced(function* ({ place, action }) {
    if (action === "pause" || action === "resume") {
      yield* requireAdmin(place)
      yield* Ref.set(paused, action === "pause")
    }
    return { replace: yield* page(place.at.chat, yield* paused) }
  }),
})
