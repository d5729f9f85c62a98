import { type Command, EngineCommands, knownEngines, Machines, menuName, problem } from "@untether/bridge/api"
import { Configuration } from "@untether/config"
import { Effect } from "effect"

/** What a chat can show as a command. */
const ALIAS = /^[a-z0-9][a-z0-9_]{0,31}$/

export const aliasFor = (name: string): string => menuName(name.replace(/^[^a-z0-9]+/i, ""))

/** A phone starts a word with a capital, and people type the slash that they will use it with. */
export const readAlias = (typed: string): string => typed.replace(/^\//, "").toLowerCase()

/** A project is typed as `/alias`, so it must not take the name of anything else that is. */
export const requireFreeAlias = Effect.fnUntraced(function* (alias: string, commands: ReadonlyArray<Command>) {
  if (!ALIAS.test(alias))
    return yield* problem(
      `An alias is up to 32 of \`a-z\`, \`0-9\` and \`_\`, such as \`${alias.length > 40 ? "blog" : aliasFor(alias) || "blog"}\`.`,
    )
  const taken = (by: string) => problem(`\`/${alias}\` is ${by} already. Choose another alias.`)
  const project = (yield* (yield* Configuration).current).projects[alias]
  if (project) return yield* taken(`the project in \`${project.path}\``)
  if (commands.some(({ name, onText }) => name === alias && onText)) return yield* taken("a command")
  for (const { engine } of yield* knownEngines) {
    if (engine.id === alias) return yield* taken("an engine")
    for (const { machine } of yield* (yield* Machines).all)
      if (yield* (yield* EngineCommands).has({ machine, engine: engine.id }, alias))
        return yield* taken(`a command of ${engine.id}`)
  }
})
