import { Effect } from "effect"
import type { Command, SyntaxNode, Word as WordNode, WordPart } from "unbash"

export interface Word {
  /** Without its quotes. `$HOME` at its start is given as `~`. */
  readonly value: string
  /** As a glob pattern, if the shell would expand it. */
  readonly pattern?: string
  /** False when only running the script would tell what it is. */
  readonly known: boolean
}

export interface SimpleCommand {
  readonly text: string
  readonly words: ReadonlyArray<Word>
}

export interface Script {
  /** Every simple command, with those inside substitutions, `sh -c` and `eval`. */
  readonly commands: ReadonlyArray<SimpleCommand>
  /** The files of its redirections. */
  readonly reads: ReadonlyArray<Word>
  readonly writes: ReadonlyArray<Word>
  /** It is only commands that each name a program, in lists and pipes: no loop, function or assignment. */
  readonly plain: boolean
  /** It has a redirection of any kind, even one that names no file. */
  readonly redirects: boolean
}

const SHELLS = /(^|\/)(ba|z|da|k)?sh$/
const DEEPEST_SHELL = 4
const LONGEST_SCRIPT = 1_000_000

const literal = (value: string): Required<Word> => ({
  value,
  pattern: value.replace(/[\\*?[\]{}()!@+,]/g, "\\$&"),
  known: true,
})

const piecesOf = (part: WordPart): ReadonlyArray<Required<Word>> => {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [literal(part.value)]
    case "DoubleQuoted":
      return part.parts.flatMap(piecesOf)
    case "Glob":
    case "BraceExpansion":
      return [{ value: part.text, pattern: part.text, known: !/[$`'"\\~]/.test(part.text) }]
    default:
      return [{ ...literal(part.text), known: false }]
  }
}

const wordOf = ({ text, value, parts }: Pick<WordNode, "text" | "value" | "parts">): Word => {
  const [first = literal(""), ...rest] = parts?.flatMap(piecesOf) ?? [literal(value)]
  const isHome = !first.known && /^\$(HOME|\{HOME\})$/.test(first.value) && (rest[0]?.value ?? "/").startsWith("/")
  // A quoted `~` is a name. `~user`, `~+` and zsh's `=program` are not ours to resolve.
  const start = isHome
    ? [literal("~")]
    : first.value.startsWith("~") && !text.startsWith("~")
      ? [literal("./"), first]
      : [first]
  const pieces = [...start, ...rest]
  const expands = pieces.some((piece) => piece.pattern !== literal(piece.value).pattern)
  return {
    value: pieces.map((piece) => piece.value).join(""),
    ...(expands && { pattern: pieces.map((piece) => piece.pattern).join("") }),
    known: pieces.every((piece) => piece.known) && !/^(~[^/]|=\w)/.test(text),
  }
}

const wordsOf = ({ name, args }: Command): ReadonlyArray<Word> =>
  [...(name ? [name] : []), ...args].map((word) =>
    word.type === "Word" ? wordOf(word) : { value: word.text, known: false },
  )

/** The script that a command hands to another shell. */
const innerScript = (words: ReadonlyArray<Word>): string | undefined => {
  const values = words.map(({ value }) => value)
  if (values[0] === "eval") return values.slice(1).join(" ")
  const shell = values.findIndex((value) => SHELLS.test(value))
  const flag = values.findIndex((value, at) => at > shell && /^-\w*c\w*$/.test(value))
  return shell >= 0 && flag >= 0 ? values[flag + 1] : undefined
}

const NOT_PLAIN =
  /^(Assignment|If|For|ArithmeticFor|Select|While|Case|Function|Coproc|TestCommand|ArithmeticCommand|Redirected|ArithmeticExpansion)$/

/** What a shell command line holds, as far as can be told without running it. */
export const parseScript = (text: string): Effect.Effect<Script> =>
  Effect.promise(async () => {
    const { parse, forEachChild } = await import("unbash")
    const commands: Array<SimpleCommand> = []
    const reads: Array<Word> = []
    const writes: Array<Word> = []
    let redirects = false
    let plain = text.length <= LONGEST_SCRIPT

    const visit = (node: SyntaxNode, source: string, depth: number): void => {
      if (NOT_PLAIN.test(node.type) || (node.type === "Script" && node.errors?.length)) plain = false
      redirects ||= ["Redirect", "HereDoc", "HereString"].includes(node.type)
      if (
        node.type === "Redirect" &&
        node.target &&
        !(node.operator.endsWith("&") && /^(\d+|-)$/.test(node.target.text))
      )
        (node.operator.includes(">") ? writes : reads).push(wordOf(node.target))
      if (node.type === "Command") {
        const words = wordsOf(node)
        if (node.name) commands.push({ text: source.slice(node.pos, node.end), words })
        else plain = false
        const inner = depth < DEEPEST_SHELL ? innerScript(words) : undefined
        if (inner !== undefined) visit(parse(inner), inner, depth + 1)
      }
      const own = node.type === "Script" ? (node.source ?? source) : source
      forEachChild(node, (child) => visit(child, own, depth))
    }
    const start = text.slice(0, LONGEST_SCRIPT)
    visit(parse(start), start, 0)
    return { commands, reads, writes, plain, redirects }
  })
