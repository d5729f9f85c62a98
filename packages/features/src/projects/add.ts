import { type Call, problem, words } from "@untether/bridge/api"
import { type Content, lines, type Piece, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Workspace } from "@untether/machine"
import { Array as Arr, Effect, Either } from "effect"
import { workInButton } from "../commands/ctx.ts"
import { readAlias, requireFreeAlias } from "./alias.ts"

export const projectWriter = Effect.flatMap(Configuration, ({ projects }) =>
  Effect.mapError(Effect.fromNullable(projects), () =>
    problem(
      "This bot's settings do not come from a config file, so there is none to write to. Add the project where they are set.",
    ),
  ),
)

export const added = (alias: string, path: string, note?: Piece): Content => ({
  body: lines(
    sentence(`✓ \`${alias}\` is a project, in \`${path}\`.`),
    note,
    `Start a message with /${alias} to use it.`,
  ),
  buttons: [[workInButton(alias, alias)]],
})

export const unquoted = (text: string): string => text.replace(/^["'`“‘„«](.+)["'`”’“»]$/s, "$1")

/** What a typed path may mean, likeliest first. A phone curls an apostrophe, and a shell's habits add escapes. */
const readings = (typed: string): ReadonlyArray<string> => {
  const [word, ...more] = Either.getOrElse(words(typed), () => [])
  const asInShell = word && more.length === 0 ? [word] : []
  return Arr.dedupe([unquoted(typed), unquoted(typed).replace(/[‘’]/g, "'"), ...asInShell])
}

const findFolder = Effect.fnUntraced(function* (typed: string) {
  const { checkProjectFolder } = yield* Workspace
  const [likeliest = typed, ...others] = readings(typed)
  let found = yield* Effect.either(checkProjectFolder(likeliest))
  for (const other of others)
    if (Either.isLeft(found) && found.left.reason === "missing") found = yield* Effect.either(checkProjectFolder(other))
  return yield* found
})

export const addProject = Effect.fnUntraced(function* ({ commands }: Call, typedAlias: string, typedPath: string) {
  const writer = yield* projectWriter
  const alias = readAlias(typedAlias)
  const path = yield* findFolder(typedPath)
  // The same again is no mistake: a crash may have come between the write and the answer.
  if ((yield* (yield* Configuration).current).projects[alias]?.path !== path)
    yield* Effect.zipRight(requireFreeAlias(alias, commands), writer.add(alias, path))
  return added(alias, path)
})
