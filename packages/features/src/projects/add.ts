import { type Call, type Folder, type MachineHandle, problem, words } from "@untether/bridge/api"
import { type Content, lines, type Piece, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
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

export const isAdded = Effect.fnUntraced(function* (alias: string, { machine, directory }: Folder) {
  const project = (yield* (yield* Configuration).current).projects[alias]
  return project?.path === directory && project.machine === machine
})

export const added = (alias: string, { machine, directory }: Folder, note?: Piece): Content => ({
  body: lines(
    sentence(`✓ \`${alias}\` is a project, in \`${directory}\`${machine === undefined ? "" : ` on ${machine}`}.`),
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

const findFolder = Effect.fnUntraced(function* ({ workspace }: MachineHandle, typed: string) {
  const { checkProjectFolder } = workspace
  const [likeliest = typed, ...others] = readings(typed)
  let found = yield* Effect.either(checkProjectFolder(likeliest))
  for (const other of others)
    if (Either.isLeft(found) && found.left.reason === "missing") found = yield* Effect.either(checkProjectFolder(other))
  return yield* found
})

export const addProject = Effect.fnUntraced(function* (
  { commands }: Call,
  where: MachineHandle,
  typedAlias: string,
  typedPath: string,
) {
  const writer = yield* projectWriter
  const alias = readAlias(typedAlias)
  const folder = { machine: where.machine, directory: yield* findFolder(where, typedPath) }
  // The same again is no mistake: a crash may have come between the write and the answer.
  if (!(yield* isAdded(alias, folder)))
    yield* Effect.zipRight(requireFreeAlias(alias, commands), writer.add(alias, folder.directory, folder.machine))
  return added(alias, folder)
})
