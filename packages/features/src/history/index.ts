import type { Feature } from "@untether/bridge/api"
import { Transport } from "@untether/chat"
import { Effect } from "effect"
import { exactCode, exactCodeButton } from "./exact-code.ts"
import { exportSession } from "./export.ts"
import { stats } from "./stats.ts"
import { makeKeepOutput, showOutput } from "./step-output.ts"

export const history: Feature = Effect.gen(function* () {
  const { limits } = yield* Transport
  const keepOutput = yield* makeKeepOutput
  return {
    commands: [stats, exportSession, exactCode, showOutput],
    garnish: Effect.fnUntraced(function* (run, { messages = [] }) {
      const output = yield* keepOutput(run)
      const losesTabs = limits.losesTabs && messages.some(({ text }) => text.includes("\t"))
      return {
        lines: losesTabs ? ["Tabs show as spaces here."] : [],
        buttons: [...(losesTabs ? [[exactCodeButton(run.job.id)]] : []), ...(output ? [[output]] : [])],
      }
    }),
  }
})
