import { dotted, isTable, type KeyPath, without } from "@untether/config"
import { Either, ParseResult, Schema } from "effect"

/** A fault in a value that may be null is also reported at each level above it. */
const innermost = (paths: ReadonlyArray<KeyPath>) => {
  const above = new Set(paths.flatMap((path) => path.map((_, depth) => dotted(path.slice(0, depth)))))
  return new Map(paths.map((path) => [dotted(path), path] as const).filter(([name]) => !above.has(name)))
}

const MOST_LEFT_OUT = 1000

/** Decodes JSON without the values that do not fit, and names those, so that one odd entry does not cost the rest. */
export const salvage = <A, I>(schema: Schema.Schema<A, I>, text: string) =>
  Either.gen(function* () {
    // A crash or a full disk can leave a file empty, and then there is nothing to mend.
    const json = yield* Schema.decodeEither(Schema.parseJson())(text.trim() || "{}")
    const decode = Schema.decodeUnknownEither(schema, { errors: "all" })
    const whole = decode(json)
    if (Either.isRight(whole) || !isTable(json)) return { state: yield* whole, leftOut: [] }
    const odd = innermost(ParseResult.ArrayFormatter.formatErrorSync(whole.left).map(({ path }) => path.map(String)))
    const rest = [...odd.values()].slice(0, MOST_LEFT_OUT).reduce(without, json)
    return { state: yield* decode(rest), leftOut: [...odd.keys()] }
  })
