import { existsSync } from "node:fs"
import { join, posix } from "node:path"
import type { Project } from "./config.ts"
import type { Fault } from "./faults.ts"
import { type Environment, expandPath } from "./locate.ts"
import type { ProjectTable } from "./schema.ts"

export const RESERVED_ALIASES = "cancel continue file new agent model reasoning trigger topic ctx".split(" ")

/** Why a project cannot have this alias, if it cannot. */
export const aliasClash = (alias: string, engineIds: ReadonlyArray<string>): string | undefined => {
  const name = alias.trim().toLowerCase()
  if (name === "") return "its alias is empty"
  if (engineIds.includes(name)) return "its alias is an engine's name"
  return RESERVED_ALIASES.includes(name) ? "its alias is a command's name" : undefined
}

interface Surroundings {
  readonly folder: string
  readonly env: Environment
  readonly engineIds: ReadonlyArray<string>
  readonly mainChat: string | undefined
}

const HOME_VARIABLE = /^\$(HOME|\{HOME\})(?=\/|$)/
const VARIABLE = /^\$[{A-Za-z_]/
const NOT_EXPANDED =
  "starts with a variable, which is read as a folder's name. Start it with `~` or `/`, or with `./` if you mean that folder."

/** A leading `$HOME` is `~`, unless `base` has a folder of that very name: 0.1.0 and Python put worktrees in one. */
const withTilde = (path: string, base?: string) =>
  path.replace(HOME_VARIABLE, (name) => (base !== undefined && existsSync(join(base, name)) ? name : "~"))

/** A project's paths as they are meant, and in full. Another machine's are left for it to expand. */
const pathsOf = (project: typeof ProjectTable.Type, { folder, env }: Surroundings) => {
  const isLocal = project.machine === undefined
  const path = withTilde(project.path, isLocal ? folder : undefined)
  const root = isLocal ? expandPath(path, folder, env) : path
  const worktrees_dir = withTilde(project.worktrees_dir, isLocal ? root : undefined)
  const elsewhere = /^(\/|~(\/|$))/.test(worktrees_dir) ? worktrees_dir : posix.join(root, worktrees_dir)
  return {
    meant: { path, worktrees_dir },
    full: { path: root, worktrees_dir: isLocal ? expandPath(worktrees_dir, root, env) : elsewhere },
  }
}

/** The usable projects by lower-case alias, and a warning for each that is left out or has a variable for a path. */
export const checkProjects = (written: Readonly<Record<string, typeof ProjectTable.Type>>, around: Surroundings) => {
  const projects = new Map<string, Project>()
  const chats = new Set([around.mainChat])
  const warnings: Array<Fault> = []

  const objection = (alias: string, { default_engine, chat_id }: typeof ProjectTable.Type) => {
    if (projects.has(alias.toLowerCase())) return "its alias repeats another"
    if (default_engine && !around.engineIds.includes(default_engine)) return "its `default_engine` is not known"
    if (chat_id && chats.has(chat_id)) return "its `chat_id` is the main chat's or another project's"
    return aliasClash(alias, around.engineIds)
  }

  for (const [name, table] of Object.entries(written)) {
    const { machine, ...local } = table
    const project = machine === "local" ? local : table
    const alias = name.trim()
    const reason = objection(alias, project)
    if (reason) {
      warnings.push({ key: ["projects", name], says: `is left out, because ${reason}. Change that to use it.` })
      continue
    }
    const { meant, full } = pathsOf(project, around)
    for (const [key, path] of Object.entries(meant))
      if (VARIABLE.test(path)) warnings.push({ key: ["projects", name, key], says: NOT_EXPANDED })
    projects.set(alias.toLowerCase(), { ...project, alias, ...full })
    chats.add(project.chat_id)
  }
  return { projects, warnings }
}
