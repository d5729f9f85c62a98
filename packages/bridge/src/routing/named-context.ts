import type { Config } from "@untether/config"
import { BAD_BRANCH_NAME } from "@untether/machine"
import { Either } from "effect"
import { type Problem, problem } from "../problem.ts"
import type { Context } from "./footer-lines.ts"

/** Reads the `[alias] [@branch]` of a command. `implied` stands in for a missing alias; with `only`, no other will do. */
export const namedContext = (
  given: ReadonlyArray<string>,
  config: Config,
  { implied, only }: { readonly implied: string | undefined; readonly only: boolean },
): Either.Either<Context, Problem> => {
  const refuse = (message: string) => Either.left(problem(message))
  const hasAlias = given[0] !== undefined && !given[0].startsWith("@")
  const [branch, ...surplus] = given.slice(hasAlias ? 1 : 0)
  const project = hasAlias ? given[0]?.replace(/^\//, "").toLowerCase() : implied
  const aliases = Object.values(config.projects).map(({ alias }) => alias)
  const choices =
    aliases.length > 0
      ? `Choose from: ${aliases.join(", ")}.`
      : "Add one with /projects, or `untether init` in its directory."

  if (project === undefined) return refuse(`Name a project. ${choices}`)
  if (!Object.hasOwn(config.projects, project)) return refuse(`There is no project \`${project}\`. ${choices}`)
  if (only && project !== implied)
    return refuse(`This chat belongs to \`${implied}\`. Leave the project out, or use the other's chat.`)
  if (branch !== undefined && !/^@./.test(branch))
    return refuse(`A branch starts with @, as in \`@${branch.replace("@", "") || "main"}\`.`)
  if (branch !== undefined && BAD_BRANCH_NAME.test(branch.slice(1)))
    return refuse(`\`${branch.slice(1)}\` is not a valid branch name.`)
  if (surplus.length > 0)
    return refuse(`\`${surplus.join(" ")}\` is more than is needed. Give a project and at most one @branch.`)
  return Either.right({ project, branch: branch?.slice(1) })
}
