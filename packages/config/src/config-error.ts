export type ConfigErrorKind =
  "no-file" | "unreadable" | "malformed" | "invalid" | "bad-key" | "no-key" | "is-table" | "unwritable"

/** A plain class, so that `config get` need not load Effect's runtime. Its message never holds a value. */
export class ConfigError extends Error {
  readonly _tag = "ConfigError"
  readonly kind: ConfigErrorKind

  constructor(kind: ConfigErrorKind, message: string) {
    super(message)
    this.kind = kind
  }
}

// Not from the index, which `config get` would then have to load.
export { codeOf } from "@untether/core/error-code"
