import { Permissions } from "@untether/core/levels"
import { Redacted, Schema } from "effect"

// The vocabulary of the config's schema. A value's `title` completes "must be ...", in errors and in the reference.

export const text = Schema.Trim.pipe(Schema.nonEmptyString()).annotations({ title: "a string that is not blank" })
export const anyText = Schema.Trim.annotations({ title: "a string" })

// The Python bridges take a number or a boolean in quotes, so files have them.
const anyNumber = Schema.Union(Schema.Number, Schema.NumberFromString)
export const flag = Schema.Union(Schema.Boolean, Schema.BooleanFromString).annotations({ title: "`true` or `false`" })

export const textThat = (title: string, test: (value: string) => boolean) =>
  text.pipe(Schema.filter(test)).annotations({ title })

export const matching = (title: string, pattern: RegExp) => textThat(title, (value) => pattern.test(value))

export const lowerCased = (inner: Schema.Schema<string>, title: string) =>
  Schema.compose(inner, Schema.Lowercase).annotations({ title })

export const engineId = lowerCased(text, "an engine id")
export const alias = lowerCased(text, "a project alias")

export const oneOf = <const Word extends string>(...words: ReadonlyArray<Word>) =>
  Schema.compose(Schema.Trim, Schema.Literal(...words), { strict: false }).annotations({
    title: `one of ${words.map((word) => `\`${word}\``).join(", ")}`,
  })

export const permissions = oneOf(...Permissions.literals)

const ranged =
  (noun: string, inner: Schema.Schema<number>) =>
  (least: number, most = Number.POSITIVE_INFINITY) =>
    Schema.compose(anyNumber, inner.pipe(Schema.between(least, most))).annotations({
      title: Number.isFinite(most) ? `${noun} from ${least} to ${most}` : `${noun}, ${least} or more`,
    })
export const integer = ranged("an integer", Schema.Int)
export const number = ranged("a number", Schema.Finite)

export const listOf = <A, I>(item: Schema.Schema<A, I>, title: string) => Schema.Array(item).annotations({ title })
export const texts = listOf(text, "a list of strings")

export const headers = Schema.Record({ key: Schema.String, value: Schema.String }).annotations({
  title: "a table of strings",
})

/** Telegram's ids are integers, and other transports' may be words. Both become strings. */
export const id = Schema.transform(Schema.Union(Schema.Int, text), Schema.String, {
  decode: (given) => (/^[+-]?\d+$/.test(String(given)) ? String(BigInt(given)) : String(given)),
  encode: (value) => value,
}).annotations({ title: "an integer id" })
export const ids = listOf(id, "a list of integer ids")

export const webAddress = textThat(
  "an `http` or `https` URL",
  (value) => /^https?:\/\//i.test(value) && URL.canParse(value),
)

export const secret = Schema.transform(matching("a string", /^\P{Cc}+$/u), Schema.RedactedFromSelf(Schema.String), {
  decode: (value) => Redacted.make(value),
  encode: (value) => Redacted.value(value),
}).annotations({ title: "a string on one line, not blank" })

export const required = <A, I>(value: Schema.Schema<A, I>, description: string) => value.annotations({ description })

export const optional = <A, I>(value: Schema.Schema<A, I>, description: string) =>
  Schema.optionalWith(required(value, description), { exact: true })

export const defaulted = <A, I>(value: Schema.Schema<A, I>, fallback: NoInfer<A>, description: string) =>
  Schema.optionalWith(value.annotations({ description, default: fallback }), { exact: true, default: () => fallback })

/** A table whose keys all have defaults, so that it may be left out. */
export const section = <A, I>(table: Schema.Schema<A, I>) =>
  Schema.optionalWith(table, { exact: true, default: () => Schema.decodeUnknownSync(table)({}) })
