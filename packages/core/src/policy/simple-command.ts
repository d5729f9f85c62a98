import { Effect } from "effect"
import { realLocation } from "../disk.ts"
import { foldName, isInside, LONGEST_PATH, pathFrom } from "../paths.ts"
import { namesOf, type Places } from "./bounds.ts"
import { CONTROL_NAMES } from "./control-files.ts"
import { pathLike } from "./programs.ts"
import { parseScript } from "./script.ts"

const MOST_WORDS = 200

/** Expansions, and what shells disagree on: fish reads a backslash inside single quotes, and PowerShell curly ones. */
const SHELL_DEPENDENT = /[$`\\‘-„]|(?!\t)\p{Cc}/u

const RISKY_FLAGS = [
  "exec|toolexec|vettool|ldflags|gcflags|overlay|shell|config|import|require|(experimental-)?loader|eval|print",
  "env-file|inspect[\\w-]*|override-ini|pyargs|basetemp|[greo]",
  // npm takes any start of a flag's name for the whole.
  "(scri|node-?[og]|userc|glob|locat)[\\w-]*",
]

/** Arguments by which a test or build tool is told to run, load, fetch or clear something of the caller's choosing. */
const RUNS_SOMETHING = new RegExp(
  `^(--?(${RISKY_FLAGS.join("|")})(=|$)|--?(p|property)[:=]\\w+=|--property$|-Z|(-o)?\\w+=|.*\\b(data:|[a-z]+:\\/\\/))`,
  "i",
)

/** Each argument, and each part of one, that could be a path: `--paths=a,../b` has two, and JSON may quote more. */
const possiblePaths = (args: ReadonlyArray<string>) => [
  ...new Set(
    pathLike(args)
      .flatMap((arg) => [arg, ...arg.split(/[\s,:;="'<>]+/)])
      .filter(Boolean),
  ),
]

/**
 * The words of a command line that is one program with fixed arguments, run in the project, and that names nothing
 * outside it. Nothing, if it has any operator, substitution, redirection, pattern or variable.
 */
export const simpleWordsOf = Effect.fnUntraced(function* (text: string, folder: string, { project, home }: Places) {
  if (SHELL_DEPENDENT.test(text.trim()) || !isInside(project, folder)) return undefined
  const { commands, plain, redirects } = yield* parseScript(text)
  const [command, ...others] = commands
  if (!command || others.length > 0 || !plain || redirects || command.text !== text.trim()) return undefined
  if (command.words.length > MOST_WORDS || command.words.some(({ known, pattern }) => !known || pattern))
    return undefined
  const words = command.words.map(({ value }) => value)
  const args = words.slice(1)
  if (args.some((arg) => arg.length > LONGEST_PATH || RUNS_SOMETHING.test(arg))) return undefined
  const paths = possiblePaths(args)
  // A tool may take `~name` for that user's home.
  if (paths.some((path) => /^~\w/.test(path))) return undefined
  // It could be where the tool writes its report.
  if (paths.some((path) => path.split("/").some((part) => CONTROL_NAMES.includes(foldName(part))))) return undefined
  const staysInside = (path: string) =>
    Effect.flatMap(namesOf(pathFrom(folder, path, home)), (names) =>
      Effect.every(names, (name) => Effect.map(realLocation(name), (real) => isInside(project, real))),
    )
  return (yield* Effect.every(paths, staysInside)) ? words : undefined
})
