import * as Command from "@effect/cli/Command"
import { problem } from "@untether/bridge"
import { cleanText } from "@untether/chat"
import { type DeskAction, LOCAL_MACHINE } from "@untether/machine"
import { Effect } from "effect"
import { configPath, type Group, leaf, option } from "../command.ts"
import { AFTER_INSTALL, changeDesk, describePlugin } from "../desk.ts"
import { quit } from "../exit.ts"
import { installation } from "../installation.ts"
import { print } from "../shell.ts"
import { askBridge, bridgeOf, transportOption } from "../worker/control.ts"

const options = {
  machine: option("machine", "name", "Another machine of the config's, through the running bridge"),
  transport: transportOption,
  configPath,
}
type Given = Command.Command.ParseConfig<typeof options>

const change = Effect.fnUntraced(function* (
  action: DeskAction,
  { machine = LOCAL_MACHINE, transport, configPath }: Given,
) {
  const found = yield* installation(configPath)
  if (machine === LOCAL_MACHINE) return yield* changeDesk(found, action, transport)
  const asked = yield* askBridge(bridgeOf(found, transport), ({ DeskPlugins }) => DeskPlugins({ machine, action }))
  return yield* Effect.mapError(asked, () =>
    problem("Another machine is reached through the bridge, and none is running. Start it with `untether`."),
  )
})

const run = (action: DeskAction) =>
  Effect.fnUntraced(function* (given: Given) {
    const states = yield* change(action, given)
    if (states.length === 0 && action !== "uninstall")
      return yield* problem(
        "No agent that can share its terminal is on PATH. Install Claude Code, Codex, OpenCode or Pi.",
      )
    if (action === "uninstall") return yield* print("No agent shares its terminals now.")
    for (const state of states) yield* print(cleanText(`${state.engine}: ${describePlugin(state)}.`))
    const installed = states.some(({ state }) => state === "installed")
    if (installed && action === "install") yield* print(AFTER_INSTALL)
    if (!installed || (action === "install" && states.some(({ state }) => state === "blocked"))) return yield* quit(1)
  })

const sub = (action: DeskAction, about: string) => leaf(Command.make(action, options, run(action)), about)

export const command: Group = {
  name: "desk",
  about: "Share the sessions in your terminals with the phone",
  leaves: [
    sub("install", "Put a plugin into each agent's own folder"),
    sub("uninstall", "Take those out"),
    sub("status", "Say what is installed, and what works"),
  ],
}
