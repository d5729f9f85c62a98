import { mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it } from "@effect/vitest"
import { BOT, load, scratchFile } from "./support.ts"

const loadProject = (path: string, worktrees: string, more = "") => {
  const { config, warnings } = load(`${BOT}[projects.app]\npath = "${path}"\nworktrees_dir = "${worktrees}"\n${more}`)
  return { paths: [config.projects.app?.path, config.projects.app?.worktrees_dir], warnings }
}

it.each(["$HOME", `$\{HOME}`])("reads %s as the home folder of the project's machine", (home) => {
  const paths = [`${home}/app`, `${home}/trees`] as const
  expect(loadProject(...paths)).toEqual({ paths: ["/home/me/app", "/home/me/trees"], warnings: [] })
  expect(loadProject(...paths, 'machine = "far"\n[machines.far]\nssh = "far"')).toEqual({
    paths: ["~/app", "~/trees"],
    warnings: [],
  })
})

it("keeps to the worktrees that are already in a folder named $HOME, and says so", () => {
  const root = dirname(scratchFile(""))
  mkdirSync(join(root, "$HOME"))
  expect(loadProject(root, "$HOME/trees")).toEqual({
    paths: [root, join(root, "$HOME/trees")],
    warnings: [expect.stringContaining("`projects.app.worktrees_dir` starts with a variable")],
  })
})

it("warns of another variable, but not of a name that only holds a $", () => {
  expect(loadProject("$HOMEWORK/app", "./$trees")).toEqual({
    paths: ["/etc/bot/$HOMEWORK/app", "/etc/bot/$HOMEWORK/app/$trees"],
    warnings: [expect.stringContaining("`projects.app.path` starts with a variable")],
  })
})
