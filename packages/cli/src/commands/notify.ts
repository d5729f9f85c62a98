import * as Args from "@effect/cli/Args"
import * as Command from "@effect/cli/Command"
import { problem } from "@untether/bridge"
import { cleanText } from "@untether/chat"
import { Effect, Option } from "effect"
import { argument, configPath, leaf, option } from "../command.ts"
import { quit, USAGE } from "../exit.ts"
import { readInput } from "../input.ts"
import { survey } from "../installation.ts"
import { warn } from "../shell.ts"
import { askBridge, bridgeOf, transportOption } from "../worker/control.ts"

/** About ten messages. */
const LONGEST = 40_000
const ANSWER_WITHIN = "30 seconds"

const options = {
  words: Args.repeated(argument("text", "What to say. With none, or with a last `-`, piped input is read")),
  project: option("project", "alias", "Send it to this project's chat, where a reply runs in that project"),
  transport: transportOption,
  configPath,
}

const tooLong = quit(USAGE, `The text is over ${LONGEST / 1000},000 characters. Shorten it, as with \`tail\`.`)

/** Input is read only when asked for, so that a script's loop over its own input loses none. */
const readText = Effect.fnUntraced(function* (words: ReadonlyArray<string>) {
  const piped = words.length === 0 || words.at(-1) === "-"
  const typed = (piped ? words.slice(0, -1) : words).join(" ")
  const input = piped ? ((yield* readInput()) ?? (yield* tooLong)) : ""
  const text = cleanText([typed, input].filter(Boolean).join("\n")).trimEnd()
  if (text.length > LONGEST) return yield* tooLong
  return text || (yield* quit(USAGE, "There is nothing to send. Give the text as an argument, or pipe it in."))
})

const run = Effect.fnUntraced(function* ({
  words,
  project,
  transport,
  configPath,
}: Command.Command.ParseConfig<typeof options>) {
  const text = yield* readText(words)
  const bridge = bridgeOf(yield* survey(configPath), transport)
  const asked = askBridge(bridge, ({ Notify }) => Notify({ text, project }))
  const answer = Option.flatten(yield* Effect.timeoutOption(asked, ANSWER_WITHIN))
  if (Option.contains(answer, "kept")) yield* warn("It has not arrived yet. The bridge has it, and keeps trying.")
  if (Option.isSome(answer)) return
  if (bridge.transport !== "telegram")
    return yield* problem(
      `Nothing was sent: the ${bridge.transport} chat is reached only through its bridge, and none is running with ${bridge.path}. Start it with \`untether\`.`,
    )
  const { sendDirectly } = yield* Effect.promise(() => import("../send-directly.ts"))
  yield* sendDirectly(configPath, text, project)
})

export const command = leaf(Command.make("notify", options, run), "Send a message to the chat, as from a script")
