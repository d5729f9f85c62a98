import { join } from "node:path"
import { Configuration, stateFolder } from "@untether/config"
import { demo, makeDemoRepository } from "@untether/engines"
import { Context, Effect, Layer } from "effect"
import { quit, USAGE } from "../exit.ts"
import { hasFile, type Installation, knows, usableEngine, writtenTransport } from "../installation.ts"
import { Shell } from "../shell.ts"

export interface Overrides {
  readonly engine: string | undefined
  readonly transport: string | undefined
}

/** The config as the flags and this machine shape it, and the engines to go with it. */
export const configure = Effect.fnUntraced(function* (found: Installation, overrides: Overrides) {
  const { env } = yield* Shell
  const written = writtenTransport(found)
  const transport = overrides.transport?.toLowerCase() ?? written
  const folder = stateFolder(found.folder, transport)

  const named = overrides.engine?.toLowerCase()
  if (named && named !== demo.id && !knows(found, named))
    return yield* quit(USAGE, `\`${named}\` is neither a command nor an engine. Run \`untether --help\`.`)
  const defaultEngine = named ?? (transport === "local" ? (usableEngine(found, env.PATH) ?? demo.id) : undefined)
  const scratch = defaultEngine === demo.id ? join(folder, "demo") : undefined
  if (scratch) yield* makeDemoRepository(scratch)
  const engines = scratch ? [...found.engines, demo] : found.engines

  const imposed = {
    ...(scratch && { UNTETHER__PROJECTS__SCRATCH__PATH: scratch, UNTETHER__DEFAULT_PROJECT: "scratch" }),
    // Crons and webhooks belong to the config's own transport, and must not fire twice.
    ...(transport !== written && { UNTETHER__TRIGGERS__ENABLED: "false" }),
  }
  const options = { engines, env: { ...env, ...imposed }, overrides: { defaultEngine, transport: overrides.transport } }
  const loaded = yield* Layer.build(
    hasFile(found)
      ? Configuration.fromFile(found.path, options)
      : Configuration.fromTable({}, { ...options, folder: found.folder }),
  )
  return { engines, configuration: { ...Context.get(loaded, Configuration), folder } }
})
