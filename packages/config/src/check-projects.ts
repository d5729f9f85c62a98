import { posix } from "node:path"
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

/** Another machine's paths are left for it to expand. */
const pathsOf = ({ machine, path, worktrees_dir }: typeof ProjectTable.Type, { folder, env }: Surroundings) => {
  if (machine !== undefined)
    return {
      path,
      worktrees_dir: /^(\/|~(\/|$))/.test(worktrees_dir) ? worktrees_dir : posix.join(path, worktrees_dir),
    }
  const root = expandPath(path, folder, env)
  return { path: root, worktrees_dir: expandPath(worktrees_dir, root, env) }
}

/** The usable projects by lower-case alias, and a warning for each that is left out. */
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
    projects.set(alias.toLowerCase(), { ...project, alias, ...pathsOf(project, around) })
    chats.add(project.chat_id)
  }
  return { projects, warnings }
}
