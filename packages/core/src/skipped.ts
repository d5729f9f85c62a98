// What happens to engine output that cannot be used. Its content is never logged, since it may hold anything.
import { Effect, Either, Metric, Option, Predicate, Schema, type SchemaAST } from "effect"

export const skippedLines = Metric.counter("untether_skipped_lines", {
  description: "Engine output that was noise, an unknown event or too long",
})

export interface Skip {
  /** Completes "it …". */
  readonly reason: string
  /** A function, because only a skip that is logged needs measuring. */
  readonly bytes: () => number
  /** It is of a kind that we have no use for, which is no sign of trouble. */
  readonly expected?: boolean
}

/** Counts what one source's reader skips, and logs the 1st, 10th, 100th… for each reason. */
export const makeSkipLog = (source: string) => {
  const counts = new Map<string, number>()
  return ({ reason, bytes, expected }: Skip): Effect.Effect<void> =>
    Effect.suspend(() => {
      skippedLines.unsafeUpdate(1, [])
      const count = (counts.get(reason) ?? 0) + 1
      counts.set(reason, count)
      if (!Number.isInteger(Math.log10(count))) return Effect.void
      const log = expected ? Effect.logDebug : Effect.logWarning
      return Effect.annotateLogs(log(`A message from ${source} was skipped: it ${reason}.`), { bytes: bytes(), count })
    })
}

/**
 * The required literals of the schema's member that a value claims to be, such as `["system", "init"]`. There are none
 * when the value is of a kind that the schema leaves out. They come from the schema, and so are safe to log.
 */
const kindOf = (ast: SchemaAST.AST, value: unknown): ReadonlyArray<SchemaAST.LiteralValue> | undefined => {
  if (ast._tag === "Literal") return value === ast.literal ? [ast.literal] : undefined
  if (ast._tag === "Union") return ast.types.map((member) => kindOf(member, value)).find(Predicate.isNotUndefined)
  if (ast._tag !== "TypeLiteral" || !Predicate.isRecord(value)) return []
  const kind: Array<SchemaAST.LiteralValue> = []
  for (const { name, type, isOptional } of ast.propertySignatures) {
    const literals = isOptional ? [] : kindOf(type, Reflect.get(value, name))
    if (!literals) return undefined
    kind.push(...literals)
  }
  return kind
}

/** Decodes a parsed message, or says why it must be skipped. */
export const decodeOrSkip = <A, I>(schema: Schema.Schema<A, I>) => {
  const decode = Schema.decodeUnknownOption(schema)
  const { ast } = Schema.encodedSchema(schema)
  return (message: unknown): Either.Either<A, Skip> =>
    Either.fromOption(decode(message), () => {
      const bytes = () => Buffer.byteLength(JSON.stringify(message) ?? "")
      const kind = kindOf(ast, message)
      if (!kind) return { reason: "is of a kind that untether does not use", bytes, expected: true }
      return { reason: `is not in the form that untether knows${kind.length ? ` for ${kind.join(" ")}` : ""}`, bytes }
    })
}

/** Decodes the parsed messages of one source. One that does not fit is logged, and gives `None`. */
export const makeDecoder = <A, I>(schema: Schema.Schema<A, I>, source: string) => {
  const decode = decodeOrSkip(schema)
  const log = makeSkipLog(source)
  return (message: unknown): Effect.Effect<Option.Option<A>> =>
    Either.match(decode(message), {
      onRight: Effect.succeedSome,
      onLeft: (skip) => Effect.as(log(skip), Option.none()),
    })
}
