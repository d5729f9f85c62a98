import * as Command from "@effect/cli/Command"
import { problem } from "@untether/bridge"
import { check, loadTable, MachineTable, machineNameFault, valueAt, withValue } from "@untether/config"
import { describeCause } from "@untether/core"
import type { MachineAddress } from "@untether/machine"
import { Effect, Either, Stream } from "effect"
import { argument, configPath, type Group, leaf, option } from "../command.ts"
import { printFinding } from "../doctor/finding.ts"
import { visitMachine } from "../doctor/machines.ts"
import { type Installation, installation } from "../installation.ts"
import { enginesFor } from "../runner.ts"
import { save } from "../save.ts"
import { print, Shell } from "../shell.ts"
import { trialLinks } from "../worker/links.ts"

const options = {
  name: argument("name", "What footers and projects will call it"),
  host: argument("host", "What you would give ssh: host, user@host or ssh://user@host:port"),
  node: option("node", "path", "Where Node is there, if it is not found"),
  configPath,
}

const notAdded = (why: string) => problem(`The machine was not added. ${why}`)

/** The config as it will be. One that does not load yet, such as one with no bot, gives way to the defaults. */
const configWith = Effect.fnUntraced(function* (found: Installation, name: string, address: MachineAddress) {
  const options = { engines: found.engines, env: { HOME: (yield* Shell).env.HOME } }
  const load = (table: Installation["table"]) => loadTable(table, found.path, options)
  const loaded = Either.orElse(load(withValue(found.table, ["machines", name], address)), () =>
    load({ transport: "local" }),
  )
  return (yield* loaded).config
})

const add = Effect.fnUntraced(function* ({
  name,
  host,
  node,
  configPath,
}: Command.Command.ParseConfig<typeof options>) {
  const found = yield* installation(configPath)
  const key = ["machines", name]
  const fault = machineNameFault(name)
  if (fault) return yield* notAdded(`\`${name}\` ${fault}`)
  if (valueAt(found.table, key) !== undefined)
    return yield* notAdded(`There is a machine \`${name}\` already. Choose another name, or edit ${found.path}.`)
  const address = yield* Either.mapLeft(check(MachineTable, { ssh: host, ...(node && { node }) }, []), (faults) =>
    notAdded(faults.map(({ key, says }) => `${key[0] === "ssh" ? "<host>" : "--node"} ${says}`).join(" ")),
  )

  const config = yield* configWith(found, name, address)
  const engines = enginesFor(found, config)
  yield* print(`Connecting to ${host}…`)
  const how = { links: yield* trialLinks(found), config, configPath: found.path, engines }
  yield* Effect.catchAllCause(Stream.runForEach(visitMachine(name, address, how), printFinding), (cause) =>
    notAdded(describeCause(cause)),
  )

  yield* save(found, { set: Object.entries(address).map(([field, value]) => [[...key, field], value]) })
  const restart = config.watch_config ? "" : "run `untether restart` if the bridge is running, and "
  yield* print(`Saved the machine \`${name}\` in ${found.path}.`)
  yield* print(`To give it a project, ${restart}send \`/projects add <alias> <path> on ${name}\` in the chat.`)
})

export const command: Group = {
  name: "machine",
  about: "Run agents on other machines, over ssh",
  leaves: [leaf(Command.make("add", options, add), "Try the connection, report the engines there, and save it")],
}
