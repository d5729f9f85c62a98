// A service starts with next to none of the shell's variables, so those that it needs are kept in a private file.

import { dirname } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import { runnerOptions } from "@untether/bridge"
import { type Config, type Environment, expandPath } from "@untether/config"
import { engineEnvironment, inheritedBy, isInside, isInstalled } from "@untether/core"
import { Effect, Record } from "effect"
import type { Installation } from "../installation.ts"
import { enginesFor } from "../runner.ts"
import { print, Shell, warn } from "../shell.ts"

/** No agent may read that folder unasked, wherever the config is. */
export const variablesFile = (env: Environment) => expandPath("~/.untether/service.env", "/", env)

const OUR_SETTINGS = /^(UNTETHER|TAKOPI)_(_|LOG_|TRACE_)/i

/** What the service's manager sets, and what describes only this terminal, or the program that ran this command. */
const OF_THIS_SESSION =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|CI|XDG_RUNTIME_DIR|SSH_AGENT_PID|DIRENV_DIR|PNPM_SCRIPT_SRC_DIR|LC_TERMINAL\w*|NODE_CHANNEL_\w+|UNTETHER_\w+|(FORCE_|CLI)?COLOR\w*)$/

/** One in the home folder was chosen. Any other is the login's, and gone by the next. */
const PATH_OF_LOGIN = /^(SSH_AUTH_SOCK|TMPDIR|TMP|TEMP)$/

const HEADER = `# The variables of untether's service. Keep this file private.
# \`untether service install\` writes it again, with the values that these names have in your shell.
`

/** systemd and sh read double quotes alike. */
const render = (variables: Record<string, string>) =>
  HEADER + Record.collect(variables, (name, value) => `${name}="${value.replace(/["$\\`]/g, "\\$&")}"\n`).join("")

const namesIn = (text: string) =>
  Array.from(text.matchAll(/^[^\S\n]*(?:export +)?(\w+) *=(?:"(?:[^"\\]|\\.)*"|[^\n]*)/gms), ([, name = ""]) => name)

const stored = Effect.flatMap(Effect.all([FileSystem, Shell]), ([fs, { env }]) =>
  Effect.orElseSucceed(fs.readFileString(variablesFile(env)), () => ""),
)

/** Of this shell's variables, those that the bridge or an installed engine would use, and those recorded before. */
export const chooseVariables = Effect.fnUntraced(function* (found: Installation, config: Config) {
  const { env } = yield* Shell
  const installed = enginesFor(found, config).filter((engine) => isInstalled(engine, env.PATH))
  const inherited = yield* Effect.forEach(
    installed,
    (engine) => inheritedBy(engine, { ...runnerOptions(config, engine), env }).passed,
  )
  const inTemplates = Array.from(JSON.stringify(found.table).matchAll(/\{\{\s*env\.(\w+)/g), ([, name]) => name)
  const used = new Set([...[engineEnvironment(env), ...inherited].flatMap(Object.keys), ...inTemplates])
  const lasts = (name: string, value: string) =>
    !OF_THIS_SESSION.test(name) && (!PATH_OF_LOGIN.test(name) || isInside(expandPath("~", "/", env), value))
  const before = namesIn(yield* stored)
  const wanted = (name: string, value: string) =>
    OUR_SETTINGS.test(name) || before.includes(name) || (used.has(name) && lasts(name, value))

  const chosen: Record<string, string> = {}
  for (const [name, value] of Object.entries(env).sort(([a], [b]) => a.localeCompare(b))) {
    if (value === undefined || !wanted(name, value)) continue
    if (/^[a-z_]\w*$/i.test(name)) chosen[name] = value
    else yield* warn(`A service cannot be given a variable named ${name}. Put its value in the config.`)
  }
  return chosen
})

export const saveVariables = Effect.fnUntraced(function* (variables: Record<string, string>) {
  const fs = yield* FileSystem
  const file = variablesFile((yield* Shell).env)
  const [old, text] = [yield* stored, render(variables)]
  // Made anew, since a file that is there keeps its mode.
  const write = (path: string, content: string) =>
    Effect.zipRight(fs.remove(path, { force: true }), fs.writeFileString(path, content, { flag: "wx", mode: 0o600 }))
  yield* fs.makeDirectory(dirname(file), { recursive: true, mode: 0o700 })
  if (old && old !== text) yield* write(`${file}.bak`, old)
  yield* write(file, text)

  yield* print(`Recorded in ${file}, which only you can read: ${Object.keys(variables).join(", ") || "no variables"}.`)
  const lost = namesIn(old).filter((name) => !(name in variables))
  if (lost.length > 0)
    yield* warn(
      `The service no longer gets ${lost.join(", ")}, which this shell lacks. The old values are in ${file}.bak.`,
    )
})

export const removeVariables = Effect.flatMap(Effect.all([FileSystem, Shell]), ([fs, { env }]) =>
  Effect.forEach(["", ".bak"], (ending) => fs.remove(variablesFile(env) + ending, { force: true })),
)
