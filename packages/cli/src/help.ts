import type { Group, Leaf } from "./command.ts"
import type { Entry } from "./help-doc.ts"

type Row = readonly [label: string, about: string]

const isArgument = ({ names }: Entry) => !names[0]?.startsWith("-")

const synopsis = ({ name, entries }: Leaf) =>
  [name, ...entries.filter(isArgument).flatMap(({ names }) => names)].join(" ")

const entryRow = ({ names, value, about }: Entry): Row => [names.join(", ") + (value ? ` <${value}>` : ""), about]

const commandRow = (command: Leaf | Group): Row => [
  "leaves" in command ? `${command.name} <command>` : synopsis(command),
  command.about,
]

const table = (rows: ReadonlyArray<Row>) => {
  const width = Math.max(...rows.map(([label]) => label.length))
  return rows.map(([label, about]) => `  ${label.padEnd(width)}  ${about}`).join("\n")
}

const page = (...parts: ReadonlyArray<string>) => parts.filter(Boolean).join("\n\n")

/** `before` is the words that lead up to the command's name. */
export const helpFor = (command: Leaf | Group, before: ReadonlyArray<string>): string => {
  const [usage] = commandRow(command)
  const flags = "entries" in command && !command.entries.every(isArgument) ? ["[flags]"] : []
  const rows = "leaves" in command ? command.leaves.map(commandRow) : command.entries.map(entryRow)
  return page(command.about, ["Usage:", ...before, usage, ...flags].join(" "), table(rows))
}

export const overview = (root: Leaf, commands: ReadonlyArray<Leaf | Group>): string =>
  page(
    helpFor(root, []),
    `Commands:\n${table(commands.map(commandRow))}`,
    "Add --help to a command for its flags. --version prints the version.",
  )
