import { readFileSync } from "node:fs"
import * as Either from "effect/Either"
import { parse } from "toml"
import { ConfigError, codeOf } from "./config-error.ts"
import { isTable, type Table, valueAt } from "./table.ts"

/** The file's text as it stands, byte-order mark and line ends included. */
export const readText = (path: string): Either.Either<string, ConfigError> =>
  Either.try({
    try: () => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path)),
    catch: (error) => {
      const code = codeOf(error)
      if (code === "ENOENT")
        return new ConfigError("no-file", `There is no config at ${path}. Run \`untether --onboard\` to make one.`)
      return code === "ERR_ENCODING_INVALID_ENCODED_DATA"
        ? new ConfigError("malformed", `${path} is not UTF-8 text. Save it as UTF-8.`)
        : new ConfigError("unreadable", `${path} cannot be read (${code}). Check the path and its permissions.`)
    },
  })

/** The parser's own words can quote a value, so they are passed on only where they name a key. */
const advice = (complaint: string, line: string) => {
  if (/^Cannot (redefine|extend|use dotted)/.test(complaint)) return `${complaint} Keep one of the two.`
  if (line.includes("\u00A0")) return "It has a no-break space, as text copied from a web page can. Retype its spaces."
  return 'Write `key = value`, with text in straight "quotes", and close every quote and bracket.'
}

const explain = (error: unknown, text: string, path: string) => {
  const facts: Table = error instanceof Error ? { ...error, message: error.message } : {}
  const line = Number(facts.line ?? valueAt(facts, ["location", "start", "line"]))
  const written = text.split("\n")[line - 1] ?? ""
  const key = /^\s*([\w.-]+)\s*=\s*[^=\s]/.exec(written)?.[1]
  const place = `${line ? ` at line ${line}` : ""}${key ? ` (\`${key}\`)` : ""}`
  return new ConfigError("malformed", `${path} is not valid TOML${place}. ${advice(String(facts.message), written)}`)
}

export const withoutMarks = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n")

export const parseToml = (text: string, path: string): Either.Either<Table, ConfigError> =>
  Either.try({ try: (): Table => parse(withoutMarks(text)), catch: (error) => explain(error, text, path) })

/** The file's own values: unchecked, with no defaults and no overrides. */
export const readTable = (path: string): Either.Either<Table, ConfigError> =>
  Either.flatMap(readText(path), (text) => parseToml(text, path))

/** A value typed on the command line: TOML if it reads as that, else a string. */
export const parseValue = (typed: string): unknown => {
  const table = Either.getOrUndefined(parseToml(`value = ${typed}`, ""))
  return isTable(table) && Object.keys(table).length === 1 ? table.value : typed
}
