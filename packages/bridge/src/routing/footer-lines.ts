import type { Engine } from "@untether/core"
import type { OwnFolder } from "../store/origins.ts"

/** A project's lower-case alias and a branch of it. Neither means the start-up directory. */
export interface Context {
  readonly project?: string | undefined
  readonly branch?: string | undefined
  /** In place of the folder that those two give. */
  readonly folder?: OwnFolder | undefined
}

export interface ResumeLine {
  readonly engine: string
  readonly sessionId: string
  /** The name of the machine that the line says it runs on. */
  readonly machine?: string | undefined
}

/** No footer or resume line is longer, so a pasted log costs no pattern matching. */
const LONGEST_LINE = 1000

const bare = (line: string) =>
  line.length > LONGEST_LINE
    ? ""
    : line
        .trim()
        .replace(/^(↩|🏷)\uFE0F?\s*/u, "")
        .replace(/^`(.*)`$/, "$1")
        .trim()

/** Takes the resume lines out of a text. The last one counts. */
export const takeResumeLines = (text: string, engines: ReadonlyArray<Engine>) => {
  const forms = engines.flatMap(({ id, resume }) =>
    resume ? [{ id, whole: new RegExp(`^(?:${resume.pattern.source})$`, "i") }] : [],
  )
  const read = (line: string): ResumeLine | undefined => {
    const [, command = line, machine] = /^`?(.*?)`? on ([\w.-]+)$/.exec(line) ?? []
    for (const { id, whole } of forms) {
      const sessionId = whole.exec(command)?.slice(1).find(Boolean)
      if (sessionId !== undefined) return { engine: id, sessionId, machine }
    }
  }
  const lines = text.split("\n").map((line) => ({ line, resume: read(bare(line)) }))
  return {
    resume: lines.findLast(({ resume }) => resume)?.resume,
    rest: lines.flatMap(({ line, resume }) => (resume ? [] : [line])).join("\n"),
  }
}

/** The context in a message's last `dir:` or `ctx:` line. */
export const footerContext = (text: string): Context | undefined => {
  const matches = text
    .split("\n")
    .map((line) => /^`?(?:dir|ctx):\s*([^\s@|`]+)(?:\s*@\s*([^\s|`]+))?/i.exec(bare(line)))
  const [, alias, branch] = matches.findLast(Boolean) ?? []
  return alias === undefined ? undefined : { project: alias.toLowerCase(), branch }
}
