import { enginesOf, problem, resolveSettings } from "@untether/bridge"
import { Permissions } from "@untether/core"
import { acpEngine } from "@untether/engines"
import { Effect, Either, Schema } from "effect"
import { installation, readConfig, usableEngine } from "../installation.ts"
import { runnerFor } from "../runner.ts"
import { Shell, warn } from "../shell.ts"

/** The engine, directory and settings for a run in the terminal, by the same rules as in a chat. */
export const planRun = Effect.fnUntraced(function* (asked: {
  readonly engine?: string
  readonly project?: string
  readonly configPath?: string
}) {
  const { env, cwd } = yield* Shell
  const found = yield* installation(asked.configPath)
  yield* Effect.forEach(
    found.plugins.flatMap(({ problems }) => problems),
    warn,
  )
  // No chat is involved, so no bot need be set up.
  const { config } = yield* readConfig(found, { transport: "local" })

  const project = asked.project === undefined ? undefined : config.projects[asked.project.toLowerCase()]
  if (asked.project !== undefined && !project)
    return yield* problem(`There is no project \`${asked.project}\`. Add it with \`untether init\`.`)
  const fallback = found.setting("default_engine") ? undefined : usableEngine(found, env.PATH)
  const id = asked.engine?.toLowerCase() ?? project?.default_engine ?? fallback ?? config.default_engine
  const engines = enginesOf({ ...found, acp: acpEngine }, config)
  const engine = engines.find((each) => each.id === id)
  if (!engine)
    return yield* problem(`There is no engine \`${id}\`. Choose from: ${engines.map((each) => each.id).join(", ")}.`)

  const runner = yield* runnerFor(engine, config, found.path)
  const known = { engine, runner: Either.right(runner), defaults: runner.defaults ?? {} }
  const settings = resolveSettings({ config, engines: [known], chat: {}, topic: undefined }, id)
  const permissions = yield* Schema.decodeUnknown(Permissions)(settings.permissions.value)
  return {
    engine,
    runner,
    permissions,
    cwd: project?.path ?? cwd,
    model: settings.model.value,
    reasoning: settings.reasoning.value,
  }
})
