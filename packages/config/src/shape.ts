import { SchemaAST as AST, Option } from "effect"
import type { KeyPath } from "./table.ts"

/** What a schema reads, beneath its refinements and transformations. */
const input = (ast: AST.AST): AST.AST => (AST.isTransformation(ast) || AST.isRefinement(ast) ? input(ast.from) : ast)

/** A table's declared keys, or nothing for any other value. */
export const fieldsOf = (ast: AST.AST): ReadonlyArray<AST.PropertySignature> => {
  const read = input(ast)
  return AST.isTypeLiteral(read) ? read.propertySignatures : []
}

export const keysOf = (ast: AST.AST): ReadonlyArray<string> => fieldsOf(ast).map(({ name }) => String(name))

/** The schema of each entry, in a list or in a table whose keys the user chooses. */
export const entryOf = (ast: AST.AST): AST.AST | undefined => {
  const read = input(ast)
  if (AST.isTupleType(read)) return read.rest[0]?.type
  return AST.isTypeLiteral(read) ? read.indexSignatures[0]?.type : undefined
}

export const isList = (ast: AST.AST): boolean => AST.isTupleType(input(ast))

export const schemaAt = (ast: AST.AST, [key, ...rest]: KeyPath): AST.AST | undefined => {
  if (key === undefined) return ast
  const inner = fieldsOf(ast).find(({ name }) => name === key)?.type ?? entryOf(ast)
  return inner && schemaAt(inner, rest)
}

/** What completes "must be ...". */
export const expectation = (ast: AST.AST): string => Option.getOrElse(AST.getTitleAnnotation(ast), () => "a table")
