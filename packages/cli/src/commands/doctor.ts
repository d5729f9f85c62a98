import * as Command from "@effect/cli/Command"
import { enginesOf } from "@untether/bridge"
import { acpEngine } from "@untether/engines"
import { Effect, Either } from "effect"
import { configPath, leaf } from "../command.ts"
import { filesFinding, telegramFindings, voiceFinding } from "../doctor/chat.ts"
import { engineFindings, environmentFinding } from "../doctor/engines.ts"
import { error, ok, printFindings, warning } from "../doctor/finding.ts"
import { machineFindings } from "../doctor/machines.ts"
import { sandboxFindings } from "../doctor/sandbox.ts"
import { thisMachine } from "../doctor/site.ts"
import { quit } from "../exit.ts"
import { installation, isSetUp, readConfig, usableEngine } from "../installation.ts"
import { startLogging } from "../logging.ts"
import { Shell } from "../shell.ts"
import { trialLinks } from "../worker/links.ts"

const examine = Effect.fnUntraced(function* (path: string | undefined) {
  const { env } = yield* Shell
  const found = yield* installation(path)
  const bare = { transport: "local", defaultEngine: usableEngine(found, env.PATH) }
  const loaded = yield* Effect.either(readConfig(found, isSetUp(found) ? undefined : bare))
  if (Either.isLeft(loaded)) return loaded.left.message.split("\n").map((fault) => error("config", fault))

  const { config, warnings } = loaded.right
  const known = enginesOf({ ...found, acp: acpEngine }, config)
  const here = yield* thisMachine(config, found.path)
  const [chat, engines, sandbox, machines] = yield* Effect.all(
    [
      telegramFindings(config),
      engineFindings(known, here),
      sandboxFindings(known, here, config),
      machineFindings({ links: yield* trialLinks(found), config, configPath: found.path, engines: known }),
    ],
    { concurrency: "unbounded" },
  )
  return [
    isSetUp(found) ? ok("config", found.path) : error("config", "There is none. Run `untether --onboard`."),
    ...warnings.map((text) => warning("config", text)),
    ...found.plugins.flatMap(({ problems }) => problems.map((text) => warning("plugins", text))),
    ...[...chat, filesFinding(config), voiceFinding(config, env), ...engines],
    ...[environmentFinding(known, config, env), ...sandbox, ...machines],
  ]
})

const run = Effect.fnUntraced(function* (given: { readonly configPath: string | undefined }) {
  yield* startLogging()
  const findings = yield* examine(given.configPath)
  yield* printFindings(findings)
  if (findings.some(({ status }) => status === "error")) return yield* quit(1)
})

export const command = leaf(
  Command.make("doctor", { configPath }, run),
  "Check the config, the bot, the engines and the machines",
)
