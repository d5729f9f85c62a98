import { Either, ParseResult, Schema } from "effect"
import { expectation, schemaAt } from "./shape.ts"
import type { KeyPath } from "./table.ts"

/** Something amiss at one key. `says` follows the key's name, and never holds its value. */
export interface Fault {
  readonly key: KeyPath
  readonly says: string
  /** Nothing written is wrong, but more is needed. */
  readonly incomplete?: boolean
}

export type Checked<A> = Either.Either<A, ReadonlyArray<Fault>>

export const missing = (key: KeyPath, advice: string): Fault => ({
  key,
  says: `is missing. ${advice}`,
  incomplete: true,
})

export const faultsOf = (checked: Checked<unknown>): ReadonlyArray<Fault> =>
  Either.isLeft(checked) ? checked.left : []

export const unless = <A>(faults: ReadonlyArray<Fault>, value: A): Checked<A> =>
  faults.length > 0 ? Either.left(faults) : Either.right(value)

/** Decodes a table. Effect's own messages quote the value, so ours are made from the schema's titles. */
export const check = <A, I>(schema: Schema.Schema<A, I>, value: unknown, at: KeyPath): Checked<A> =>
  Either.mapLeft(Schema.decodeUnknownEither(schema, { errors: "all" })(value), (error) =>
    ParseResult.ArrayFormatter.formatErrorSync(error).map(({ _tag, path }) => {
      const inner = (typeof path.at(-1) === "number" ? path.slice(0, -1) : path).map(String)
      const expected = expectation(schemaAt(schema.ast, inner) ?? schema.ast)
      const key = [...at, ...inner]
      return _tag === "Missing" ? missing(key, `Set it to ${expected}.`) : { key, says: `must be ${expected}.` }
    }),
  )
