import * as Command from "@effect/cli/Command"
import { cleanText, paragraphs } from "@untether/chat"
import { renderOverview } from "@untether/features/overview"
import { Clock, Effect, Option } from "effect"
import { configPath, flag, leaf } from "../command.ts"
import { quit } from "../exit.ts"
import { survey } from "../installation.ts"
import { print } from "../shell.ts"
import { askBridge, type Bridge, bridgeOf, transportOption } from "../worker/control.ts"

const ANSWER_WITHIN = "5 seconds"

const options = { json: flag("json", "Print one line of JSON"), transport: transportOption, configPath }

const statusOf = Effect.fnUntraced(function* (bridge: Bridge) {
  const asked = askBridge(bridge, ({ Status }) => Status())
  const answer = Option.flatten(yield* Effect.timeoutOption(asked, ANSWER_WITHIN))
  if (Option.isNone(answer))
    return yield* (yield* Effect.promise(() => import("../stored-status.ts"))).storedStatus(bridge)
  const { pid, version, overview } = answer.value
  const headline = `The bridge is running on ${bridge.transport} (untether ${version}, pid ${pid}).`
  return { state: "running", pid, headline, overview }
})

const run = Effect.fnUntraced(function* ({ json, transport, configPath }: Command.Command.ParseConfig<typeof options>) {
  const bridge = bridgeOf(yield* survey(configPath), transport)
  const { state, pid, headline, overview } = yield* statusOf(bridge)
  const list = overview && renderOverview(overview, yield* Clock.currentTimeMillis).text
  const nothing = state === "running" && "Nothing is waiting, running or scheduled."
  yield* print(
    json
      ? JSON.stringify({ bridge: state, transport: bridge.transport, pid, ...overview })
      : cleanText(paragraphs(headline, list || nothing).text),
  )
  if (state !== "running") return yield* quit(1)
})

export const command = leaf(Command.make("status", options, run), "Show what waits, runs, is queued or is scheduled")
