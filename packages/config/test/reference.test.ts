import { readFileSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { expect, it } from "@effect/vitest"
import { SchemaAST as AST, Option } from "effect"
import { TelegramTable } from "../src/chat-schema.ts"
import { ConfigFile, EngineTable, IGNORED } from "../src/schema.ts"
import { entryOf, expectation, fieldsOf, isList } from "../src/shape.ts"

const PAGE = fileURLToPath(new URL("../../../docs/config.md", import.meta.url))
const code = (text: string) => `\`${text}\``

const showDefault = (value: unknown): string => {
  if (Array.isArray(value) && value.length > 0) return value.map(showDefault).join(", ")
  return code(JSON.stringify(typeof value === "number" ? Number(value.toFixed(3)) : value))
}

const row = ({ name, type, isOptional }: AST.PropertySignature) => {
  const fallback = Option.match(AST.getDefaultAnnotation(type), {
    onSome: showDefault,
    onNone: () => (isOptional ? "–" : "required"),
  })
  const meaning = Option.getOrThrow(AST.getDescriptionAnnotation(type))
  return `| ${code(String(name))} | ${expectation(type).replace(/^(an?|one of) /, "")} | ${fallback} | ${meaning} |`
}

const isTable = ({ type }: AST.PropertySignature) => fieldsOf(entryOf(type) ?? type).length > 0

const tables = (ast: AST.AST, path: ReadonlyArray<string>): Array<string> => {
  const entry = entryOf(ast)
  const at = entry && !isList(ast) ? [...path, path[0] === "machines" ? "<name>" : "<alias>"] : path
  const fields = fieldsOf(entry ?? ast)
  const name = isList(ast) ? `[[${at.join(".")}]]` : `[${at.join(".")}]`
  const rows = fields.filter((field) => !isTable(field)).map(row)
  return [
    `### ${at.length > 0 ? code(name) : "Top level"}`,
    ["| Key | Type | Default | Meaning |", "|---|---|---|---|", ...rows].join("\n"),
    ...fields.filter(isTable).flatMap((field) => tables(field.type, [...at, String(field.name)])),
  ]
}

it("docs/config.md lists the schema's keys (`vitest run -u` rewrites it)", async () => {
  const [heading = "", topLevel = "", ...rest] = tables(ConfigFile.ast, [])
  const generated = [
    heading,
    topLevel,
    ...tables(TelegramTable.ast, ["transports", "telegram"]),
    ...tables(EngineTable.ast, ["engines", "<id>"]),
    ...rest,
    "### Accepted and ignored",
    "These keys of Python untether load with any value and change nothing.",
    Object.entries(IGNORED)
      .map(([table, keys]) => `- ${code(`[${table}]`)}: ${keys.map(code).join(", ")}`)
      .join("\n"),
  ]
  const [written] = /^.*?<!-- Generated.*?-->/s.exec(readFileSync(PAGE, "utf8")) ?? []
  await expect(`${[written, ...generated].join("\n\n")}\n`).toMatchFileSnapshot(PAGE)
})
