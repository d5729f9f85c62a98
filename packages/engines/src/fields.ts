import type { TodoItem } from "@untether/core"
import { Option, Predicate, Schema } from "effect"

/** Agents write an absent field as `null` as often as they leave it out. */
export const maybe = <A, I>(schema: Schema.Schema<A, I>) => Schema.optionalWith(schema, { nullable: true })

/** The same for a busy stream: it leaves `null` in place, and so decodes in a fraction of the time. */
export const nullish = <A, I>(schema: Schema.Schema<A, I>) =>
  Schema.optionalWith(Schema.NullOr(schema), { exact: true })

/** A string in an engine's config table. */
export const setting = Schema.optional(Schema.Trim.pipe(Schema.nonEmptyString({ message: () => "it is blank" })))

/** One of an engine's `extra_args`, which must not be a flag that we set. */
export const extraArgument = (reserved: RegExp) =>
  Schema.String.pipe(
    Schema.filter(
      (argument) => !reserved.test(argument) || `untether sets ${argument.split("=")[0]} itself, so leave it out`,
    ),
  )

export const keyed = <A, I>(value: Schema.Schema<A, I>) => Schema.Record({ key: Schema.String, value })

/** A message that is told from others by its `type`. */
export const typed = <const Type extends string, Fields extends Schema.Struct.Fields>(type: Type, fields: Fields) =>
  Schema.Struct({ type: Schema.Literal(type), ...fields })

/** Decodes a value that may be of another shape, which then gives nothing. Its parser is made on first use. */
export const lenient =
  <A, I>(schema: Schema.Schema<A, I>) =>
  (value: unknown): A | undefined =>
    Option.getOrUndefined(Schema.decodeUnknownOption(schema)(value))

/** The first of these fields that holds text. */
export const textField = (record: unknown, ...keys: ReadonlyArray<string>): string | undefined =>
  Predicate.isRecord(record) ? keys.map((key) => record[key]).find(Predicate.isString) : undefined

export const todoStatus = (status: string): TodoItem["status"] =>
  status === "completed" ? "done" : /^in.?progress$/i.test(status) ? "active" : "pending"
