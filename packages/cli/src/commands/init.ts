import { basename } from "node:path"
import * as Command from "@effect/cli/Command"
import * as Prompt from "@effect/cli/Prompt"
import { problem } from "@untether/bridge"
import { aliasClash, engineIds, tableAt } from "@untether/config"
import { describeRepository } from "@untether/worker"
import { Effect } from "effect"
import { configPath, flag, leaf, optionalArgument } from "../command.ts"
import { installation, projectNamed } from "../installation.ts"
import { save } from "../save.ts"
import { print, Shell } from "../shell.ts"

const options = {
  alias: optionalArgument("alias", "What you will type as /alias; by default, the folder's name"),
  asDefault: flag("default", "Use this project when a message names none"),
  configPath,
}

const run = Effect.fnUntraced(function* ({
  alias: given,
  asDefault,
  configPath,
}: Command.Command.ParseConfig<typeof options>) {
  const { cwd, interactive } = yield* Shell
  const found = yield* installation(configPath)
  const { path, base } = yield* describeRepository(cwd)
  const suggested = basename(path).toLowerCase().replace(/\W+/g, "_")
  const typed =
    given ?? (interactive ? yield* Prompt.text({ message: "Project alias", default: suggested }) : suggested)
  const clash = /\s/.test(typed.trim())
    ? "its alias has a space in it"
    : aliasClash(typed, engineIds(tableAt(found.table, "engines"), found.engines))
  if (clash) return yield* problem(`The project was not added, because ${clash}. Choose another.`)

  const existing = projectNamed(found, typed)
  if (existing && !(interactive && (yield* Prompt.confirm({ message: `Replace the project ${existing}?` }))))
    return yield* problem(`The project \`${existing}\` exists, and was left as it is. Choose another alias.`)

  const alias = existing ?? typed.trim()
  const keys = {
    path,
    worktrees_dir: ".worktrees",
    default_engine: found.setting("default_engine"),
    worktree_base: base,
    // The project that it replaces may be on another machine, and this path is not.
    machine: tableAt(tableAt(found.table, "projects"), alias).machine === undefined ? undefined : "local",
  }
  const set = Object.entries(keys).flatMap(([key, value]) =>
    value ? [[["projects", alias, key], value] as const] : [],
  )
  yield* save(found, { set: asDefault ? [...set, [["default_project"], alias]] : set })
  yield* print(`Saved the project \`${alias}\` in ${found.path}. Start a message with /${alias} to use it.`)
})

export const command = leaf(Command.make("init", options, run), "Add this repository as a project")
