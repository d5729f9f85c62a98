// A control file is one whose content later runs outside any sandbox, or decides what does.
import { dirname, join, relative, resolve } from "node:path"
import { Effect } from "effect"
import { entriesOf, realLocation } from "../disk.ts"
import { type Variables, xdgFolders } from "../environment.ts"
import { foldName, isInside, mayBeInside, pathFrom } from "../paths.ts"
import { namesOf, type Places } from "./bounds.ts"
import { askGit } from "./git.ts"

/** What the built-in engines load from a project unasked. */
export const ENGINE_FILES: ReadonlyArray<string> =
  ".claude .mcp.json .codex .agents .gemini .opencode opencode.json opencode.jsonc .pi .amp".split(" ")

/** Also git, other agents, and editors that start tasks and MCP servers. */
export const CONTROL_NAMES: ReadonlyArray<string> = [
  ...ENGINE_FILES,
  ...".git .gitconfig .husky .claude.json .cursor .qwen .kiro .windsurf .vscode .zed .idea .envrc".split(" "),
]

/** Agents keep notes and checkouts among their settings. */
const NOTES = /\.claude\/(plans|agent-memory|projects\/[^/]+\/memory|worktrees\/[^/]+)\//

/** Where the built-in engines keep their settings, logins and sessions. */
export const agentFolders = (env: Variables, home = env.HOME ?? "/"): Array<string> => {
  const xdg = Object.values(xdgFolders(env, home))
  const moved = [
    env.CLAUDE_CONFIG_DIR,
    env.CODEX_HOME,
    env.OPENCODE_CONFIG,
    env.OPENCODE_CONFIG_DIR,
    env.PI_CODING_AGENT_DIR,
    env.PI_CODING_AGENT_SESSION_DIR,
    env.GEMINI_CLI_HOME && join(env.GEMINI_CLI_HOME, ".gemini"),
    env.AMP_SETTINGS_FILE,
  ]
  return [
    ...".claude .claude.json .codex .agents .gemini .opencode .pi .amp".split(" ").map((name) => join(home, name)),
    ...xdg.flatMap((folder) => [join(folder, "opencode"), join(folder, "amp")]),
    ...moved.flatMap((path) => (path ? [resolve(pathFrom(home, path, home))] : [])),
  ]
}

/** The folders within a control folder that hold things to run. Its others can be huge. */
const RUNNABLE = /^(hooks|agents?|commands?|skills|plugins?|extensions|rules|policies|tools?)$/

/** The links in a control folder: a hook is often a link to a script that is kept in the repository. */
const linksIn = (folder: string): Effect.Effect<ReadonlyArray<string>> =>
  Effect.flatMap(entriesOf(folder), (entries) =>
    Effect.forEach(entries, (entry) => {
      const path = join(folder, entry.name)
      const own = entry.isSymbolicLink() ? [path] : []
      return RUNNABLE.test(entry.name) ? Effect.map(linksIn(path), (links) => [...own, ...links]) : Effect.succeed(own)
    }),
  ).pipe(Effect.map((links) => links.flat()))

/** Where this repository's own files, its hooks and each part of its config are, whatever they are called. */
const gitLocations = Effect.fnUntraced(function* (places: Places) {
  const { project, home } = places
  const [folders = "", includes = ""] = yield* Effect.all(
    [
      askGit(project, ["rev-parse", "--path-format=absolute", "--git-common-dir", "--git-path", "hooks"], places),
      askGit(project, ["config", "-z", "--show-origin", "--get-regexp", "^include(if\\..*)?\\.path$"], places),
    ],
    { concurrency: "unbounded" },
  )
  const included = [...includes.matchAll(/file:([^\0]*)\0[^\n]*\n([^\0]*)\0/g)].map(([, origin = "", path = ""]) =>
    pathFrom(dirname(resolve(project, origin)), path, home),
  )
  return [...folders.split("\n").filter(Boolean), ...included]
})

const START_UP_FILES = ".gitconfig .config/git .bashrc .bash_profile .profile .zshrc .zshenv .zprofile".split(" ")

/** The real locations, inside these folders, of the control files that a name alone may not reveal. */
export const controlLocations = Effect.fnUntraced(function* (places: Places, within: ReadonlyArray<string>) {
  const { project, home, env } = places
  const [git, entries] = yield* Effect.all([gitLocations(places), entriesOf(project)], { concurrency: 2 })
  const roots = [
    ...git,
    ...entries.flatMap(({ name }) => (CONTROL_NAMES.includes(name) ? [join(project, name)] : [])),
    ...agentFolders(env, home),
    ...START_UP_FILES.map((name) => join(home, name)),
    ...(env.GIT_CONFIG_GLOBAL ? [env.GIT_CONFIG_GLOBAL] : []),
  ]
  const links = yield* Effect.forEach(roots, linksIn)
  const real = yield* Effect.forEach([...roots, ...links.flat()], realLocation)
  return [...new Set(real)].filter((path) => within.some((folder) => isInside(folder, path)))
})

const hasControlName = (path: string, { project, home }: Places) => {
  const way = foldName(isInside(project, path) ? relative(project, path) : path)
  const parts = way.split(NOTES).at(-1)?.split("/") ?? []
  if (parts.some((part) => CONTROL_NAMES.includes(part))) return true
  // All that is hidden in the home folder is some program's settings.
  const hidden = relative(home, path).match(/^\.(?!\.(\/|$))[^/]+/)?.[0]
  return hidden !== undefined && !NOTES.test(way) && !isInside(join(home, hidden), project)
}

/** Those of `paths` that are control files, or lead to one. */
export const controlFilesAmong = Effect.fnUntraced(function* (paths: ReadonlyArray<string>, places: Places) {
  const locations = paths.length > 0 ? yield* controlLocations(places, [places.project]) : []
  const isControl = (name: string) =>
    hasControlName(name, places) || (!NOTES.test(name) && locations.some((place) => mayBeInside(place, name)))
  return yield* Effect.filter(paths, (path) => Effect.map(namesOf(path), (names) => names.some(isControl)))
})
