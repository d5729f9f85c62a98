import type { Feature } from "@untether/bridge/api"
import { Transport } from "@untether/chat"
import { Effect } from "effect"
import { exactCode, exactCodeButton } from "./exact-code.ts"
import { exportSession } from "./export.ts"
import { stats } from "./stats.ts"

export const history: Feature = Effect.map(Transport, ({ limits }) => ({
  commands: [stats, exportSession, exactCode],
  garnish: ({ job }, { messages = [] }) =>
    Effect.succeed(
      limits.losesTabs && messages.some(({ text }) => text.includes("\t"))
        ? { lines: ["Tabs show as spaces here."], buttons: [[exactCodeButton(job.id)]] }
        : undefined,
    ),
}))
