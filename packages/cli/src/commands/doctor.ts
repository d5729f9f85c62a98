import * as Command from "@effect/cli/Command"
import { Chunk, Effect, Either, Stream } from "effect"
import { configPath, leaf } from "../command.ts"
import { filesFinding, telegramFindings, voiceFinding } from "../doctor/chat.ts"
import { deskFindings } from "../doctor/desk.ts"
import { engineFindings, environmentFinding } from "../doctor/engines.ts"
import { error, ok, printFinding, warning } from "../doctor/finding.ts"
import { machineFindings } from "../doctor/machines.ts"
import { sandboxFindings } from "../doctor/sandbox.ts"
import { thisMachine } from "../doctor/site.ts"
import { quit } from "../exit.ts"
import { installation, isSetUp, readConfig, usableEngine } from "../installation.ts"
import { startLogging } from "../logging.ts"
import { enginesFor } from "../runner.ts"
import { Shell } from "../shell.ts"
import { trialLinks } from "../worker/links.ts"

const examine = Effect.fnUntraced(function* (path: string | undefined) {
  const { env } = yield* Shell
  const found = yield* installation(path)
  const bare = { transport: "local", defaultEngine: usableEngine(found, env.PATH) }
  const loaded = yield* Effect.either(readConfig(found, isSetUp(found) ? undefined : bare))
  if (Either.isLeft(loaded))
    return Stream.fromIterable(loaded.left.message.split("\n").map((fault) => error("config", fault)))

  const { config, warnings } = loaded.right
  const known = enginesFor(found, config)
  const here = yield* thisMachine(config, found.path)
  const links = yield* trialLinks(found)
  const elsewhere = yield* machineFindings({ links, config, configPath: found.path, engines: known })
  const [chat, engines, sandbox] = yield* Effect.all(
    [telegramFindings(config), engineFindings(known, here), sandboxFindings(known, here, config)],
    { concurrency: "unbounded" },
  )
  const findings = [
    isSetUp(found) ? ok("config", found.path) : error("config", "There is none. Run `untether --onboard`."),
    ...warnings.map((text) => warning("config", text)),
    ...found.plugins.flatMap(({ problems }) => problems.map((text) => warning("plugins", text))),
    ...[...chat, filesFinding(config), voiceFinding(config, env), ...engines],
    ...[environmentFinding(known, config, env), ...sandbox, ...(yield* deskFindings(found, config))],
  ]
  return Stream.concat(Stream.fromIterable(findings), elsewhere)
})

const run = Effect.fnUntraced(function* (given: { readonly configPath: string | undefined }) {
  yield* startLogging()
  const findings = yield* Stream.runCollect(Stream.tap(yield* examine(given.configPath), printFinding))
  if (Chunk.some(findings, ({ status }) => status === "error")) return yield* quit(1)
})

export const command = leaf(
  Command.make("doctor", { configPath }, run),
  "Check the config, the bot, the engines and the machines",
)
