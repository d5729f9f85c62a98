import { STEP_OUTPUT } from "@untether/core"
import { headAndTail } from "@untether/core/text"

const LAST_WORDS = 500

/** A slice of a string keeps all of that string in memory, and a copy does not. */
const copied = (text: string) => Buffer.from(text).toString() || undefined

/** The last words of a tool's output, if it had any. */
export const outputTail = (output = ""): string | undefined => copied(output.trimEnd().slice(-LAST_WORDS).trimStart())

/** What Claude Code, OpenCode and Pi put in place of no output. */
const NO_OUTPUT = /^\((Bash completed with )?no output\)\s*$/
/** Gemini fills each line to its terminal's width. */
const PADDING = /(?<! ) {8,}$/gm

/** The start and end of a command's output, if it had any. */
export const commandOutput = (output = ""): string | undefined =>
  NO_OUTPUT.test(output) ? undefined : copied(headAndTail(output.replace(PADDING, "").trimEnd(), STEP_OUTPUT))

/** The version in what `--version` printed. */
export const versionIn = (output: string): string | undefined => /\d+\.\d+\.\d+\S*/.exec(output)?.[0]
