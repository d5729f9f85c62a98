import { problem, resolveSettings, SETTINGS } from "@untether/bridge"
import { Permissions } from "@untether/core"
import { Effect, Either, Schema } from "effect"
import { quit, USAGE } from "../exit.ts"
import { installation, projectIn, readConfig, usableEngine } from "../installation.ts"
import { enginesFor, runnerFor } from "../runner.ts"
import { Shell, warn } from "../shell.ts"

/** The engine, directory and settings for a run in the terminal, by the same rules as in a chat. */
export const planRun = Effect.fnUntraced(function* (asked: {
  readonly engine?: string
  readonly project?: string
  readonly branch?: string
  readonly permissions?: string
  readonly configPath?: string
}) {
  const { env, cwd, printError } = yield* Shell
  const found = yield* installation(asked.configPath)
  yield* Effect.forEach(
    found.plugins.flatMap(({ problems }) => problems),
    warn,
  )
  // No chat is involved, so no bot need be set up.
  const { config } = yield* readConfig(found, { transport: "local" })

  const project = yield* projectIn(config, asked.project)
  if (project?.machine !== undefined)
    return yield* problem(
      `\`${project.alias}\` is on the machine \`${project.machine}\`, and this command runs only here. Send the task from the chat.`,
    )
  const fallback = found.setting("default_engine") ? undefined : usableEngine(found, env.PATH)
  const id = asked.engine?.toLowerCase() ?? project?.default_engine ?? fallback ?? config.default_engine
  const engines = enginesFor(found, config)
  const engine = engines.find((each) => each.id === id)
  if (!engine)
    return yield* problem(`There is no engine \`${id}\`. Choose from: ${engines.map((each) => each.id).join(", ")}.`)

  const runner = yield* runnerFor(engine, config, found.path)
  const known = { engine, runner: Either.right(runner), defaults: runner.defaults ?? {} }
  const chat = { permissions: asked.permissions?.toLowerCase() }
  const facts = { levels: runner.capabilities.levels, model: undefined, engines: [], models: [] }
  const levels = SETTINGS.permissions.options(facts).map(({ value }) => value)
  if (chat.permissions !== undefined && !levels.includes(chat.permissions))
    return yield* quit(USAGE, `On ${id}, \`--permissions\` is one of: ${levels.join(", ")}.`)
  const settings = resolveSettings({ config, engines: [known], chat, topic: undefined }, id)
  const permissions = yield* Schema.decodeUnknown(Permissions)(settings.permissions.value)

  // Last, so that no worktree is made for a command that is refused.
  const worktree =
    asked.branch &&
    (yield* (yield* Effect.promise(() => import("./branch.ts"))).branchDirectory(config, project, cwd, asked.branch))
  if (worktree) yield* printError(`Working in ${worktree}`)
  return {
    engine,
    runner,
    permissions,
    cwd: worktree || (project?.path ?? cwd),
    model: settings.model.value,
    reasoning: settings.reasoning.value,
  }
})
