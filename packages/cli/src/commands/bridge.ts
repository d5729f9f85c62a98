import * as Command from "@effect/cli/Command"
import { problem } from "@untether/bridge"
import { Effect } from "effect"
import { serve } from "../bridge/serve.ts"
import { forSupervisor } from "../bridge/supervisor.ts"
import { checkStart } from "../bridge/trial.ts"
import { configPath, flag, leaf, option, optionalArgument } from "../command.ts"
import { Restart } from "../exit.ts"
import { type Installation, installation, isSetUp, readConfig } from "../installation.ts"
import { startLogging } from "../logging.ts"
import { Shell } from "../shell.ts"

const options = {
  engine: optionalArgument("engine", "The default engine, in place of the config's"),
  transport: option("transport", "id", "telegram, local or a plugin's"),
  configPath,
  onboard: flag("onboard", "Run the set-up wizard first", "no-onboard"),
  check: flag("check", "Say whether the bridge would start, without starting it"),
  debug: flag("debug", "Log in detail, into debug.log too", "no-debug"),
  quiet: flag("no-final-notify", "Put the answer in the progress message, with no alert", "final-notify"),
}
type Flags = Command.Command.ParseConfig<typeof options>

const wizard = Effect.promise(() => import("../wizard/wizard.ts"))

/** Sees to a config that is missing or invalid. Gives the transport to use in place of the config's, if any. */
const prepare = Effect.fnUntraced(function* (found: Installation, { engine, transport, onboard, check }: Flags) {
  const interactive = (yield* Shell).interactive && !check
  if (onboard) {
    if (!interactive)
      return yield* problem("`--onboard` needs a terminal. Run it in one, or use `untether config set`.")
    return yield* Effect.as((yield* wizard).onboard(found), transport)
  }
  if (!isSetUp(found)) {
    const chosen = transport ?? found.setting("transport")
    if (!interactive || engine === "demo") return chosen ?? "local"
    if (chosen === "telegram") return yield* Effect.as((yield* wizard).onboard(found), transport)
    return chosen ?? (yield* (yield* wizard).welcome(found))
  }
  if (interactive && found.exists && !transport && !engine)
    yield* Effect.catchAll(readConfig(found), (error) => Effect.flatMap(wizard, ({ mend }) => mend(found, error)))
  return transport
})

const run = Effect.fnUntraced(function* (flags: Flags) {
  const { engine, debug, quiet } = flags
  yield* startLogging(debug)
  const before = yield* installation(flags.configPath)
  const transport = yield* prepare(before, flags)
  // The wizard may have written the file since.
  const found = (yield* Shell).interactive ? yield* installation(flags.configPath) : before
  const chosen = { engine, transport, finalNotify: !quiet }
  if (flags.check) return yield* checkStart(found, chosen)
  const words = [
    engine,
    transport && `--transport=${transport}`,
    debug && "--debug",
    quiet && "--no-final-notify",
    flags.configPath && `--config-path=${found.path}`,
  ]
  const args = words.filter((word) => typeof word === "string")
  if (yield* Effect.catchAll(serve(found, chosen, args), forSupervisor)) return yield* new Restart({ args })
})

export const command = leaf(
  Command.make("untether", options, run),
  "Drive the coding agents on this machine from Telegram",
)
