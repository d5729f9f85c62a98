import { Either } from "effect"
import { type Problem, problem } from "../problem.ts"

export interface Vocabulary {
  readonly botName: string
  readonly engines: ReadonlyArray<string>
  /** Lower-case. */
  readonly aliases: ReadonlyArray<string>
}

export interface Directives {
  readonly engine?: string
  readonly project?: string
  readonly branch?: string
  readonly prompt: string
}

type Kind = "engine" | "project" | "branch"
const PLURALS = { engine: "engines", project: "projects", branch: "branches" }

/** The name in `/name` or `/name@bot`, in lower case. `undefined` for any other word, or another bot's command. */
export const slashName = (word: string, botName: string): string | undefined => {
  const [, name, bot] = /^\/([^\s@]+)(?:@(\w+))?$/.exec(word.toLowerCase()) ?? []
  return bot === undefined || bot === botName.toLowerCase() ? name : undefined
}

/** Whether the `name` of an `@name` is a branch. If not, it is the prompt's first word. */
export type IsBranch = (name: string) => boolean

const read = (word: string, known: Vocabulary, isBranch: IsBranch): readonly [Kind, string] | "mention" | undefined => {
  if (word.toLowerCase().replace(/[,:]$/, "") === `@${known.botName.toLowerCase()}`) return "mention"
  if (word.startsWith("@")) return word.length > 1 && isBranch(word.slice(1)) ? ["branch", word.slice(1)] : undefined
  const name = slashName(word, known.botName) ?? ""
  if (known.engines.includes(name)) return ["engine", name]
  return known.aliases.includes(name) ? ["project", name] : undefined
}

/** The `@words` among a text's leading words, and the project named among them, before any is judged. */
export const candidatesIn = (text: string, known: Vocabulary) => {
  const leading = (/^\s*((?:[/@]\S+[^\S\n]*){0,8})/.exec(text)?.[1] ?? "").split(/\s+/)
  const of = (kind: Kind) =>
    leading.flatMap((word) => {
      const directive = read(word, known, () => true)
      return directive?.[0] === kind ? [directive[1]] : []
    })
  return { words: of("branch"), project: of("project")[0] }
}

/** Reads the leading words of the first non-blank line. The first word that is no directive begins the prompt. */
export const parseDirectives = (
  text: string,
  known: Vocabulary,
  isBranch: IsBranch = () => true,
): Either.Either<Directives, Problem> => {
  const body = text.trimStart()
  const found: Partial<Record<Kind, string>> = {}
  let end = 0
  for (const match of body.matchAll(/[^\S\n]*(\S+)/gy)) {
    const directive = read(match[1] ?? "", known, isBranch)
    if (directive === undefined) break
    end = match.index + match[0].length
    if (directive === "mention") continue
    const [kind, value] = directive
    if (found[kind] !== undefined)
      return Either.left(
        problem(`That names two ${PLURALS[kind]}, \`${found[kind]}\` and \`${value}\`. Keep one and send it again.`),
      )
    found[kind] = value
  }
  // A command picked from a group's menu ends in the bot's name, which the engine would not know.
  const prompt = body
    .slice(end)
    .trim()
    .replace(/^(\/\w+)@\w+(?=\s|$)/, (word, bare) => (slashName(word, known.botName) ? bare : word))
  return Either.right({ ...found, prompt })
}
