import { bold, lines, paragraphs, sentence } from "@untether/chat"
import { Configuration, modeOf } from "@untether/config"
import { Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { Engines, type KnownEngine } from "../machines/engines.ts"
import { topicScope } from "../routing/place.ts"
import { Extensions } from "../runs/hooks/extensions.ts"
import { Setup } from "../setup.ts"

const named = (title: string, engines: ReadonlyArray<KnownEngine>) =>
  engines.length > 0 &&
  `${title}: ${engines.map(({ engine: { id, label } }) => (label ? `${id} (${label})` : id)).join(", ")}`

/** Tells the main chat how the bridge is set up, and of anything amiss. */
export const greet = Effect.fnUntraced(function* (notes: ReadonlyArray<string>) {
  const configuration = yield* Configuration
  const config = yield* configuration.current
  const engines = yield* Engines
  const ready = yield* engines.ready
  const others = (yield* engines.all).filter((known) => !ready.includes(known))
  const aliases = Object.values(config.projects).map(({ alias }) => alias)
  const machines = Object.keys(config.machines)
  const misconfigured = others.flatMap(({ runner }) => (runner._tag === "Left" ? [runner.left.message] : []))
  const warnings = new Set([...(yield* configuration.warnings), ...misconfigured, ...notes])
  const body = paragraphs(
    bold(`🪁 untether ${(yield* Setup).version} is ready`),
    lines(
      `default engine: ${config.default_engine}`,
      named("engines", ready),
      named(
        "not installed",
        others.filter(({ runner }) => runner._tag === "Right"),
      ),
      `mode: ${modeOf(config)}`,
      aliases.length > 0 && `projects: ${aliases.join(", ")}`,
      machines.length > 0 && `other machines: ${machines.join(", ")}`,
      config.chat.topics.enabled && `topics: ${topicScope(config)}`,
      ...(yield* (yield* Extensions).each((hooks) => hooks.summary?.())),
    ),
    lines(...[...warnings].map((warning) => sentence(`⚠️ ${warning}`))),
    "Send a task to begin. /config has the settings, and /help the rest.",
  )
  yield* (yield* Delivery).say({ chat: config.chat.chat_id }, body, { ephemeral: true, role: "greeting" })
})
