import { type Command, startPrompt } from "@untether/bridge/api"

export const continueLatest: Command = {
  name: "continue",
  description: "Pick up the latest session, even from a terminal",
  onText: (call) => startPrompt(call, { text: call.args, session: { _tag: "Latest" }, steer: false }),
}
