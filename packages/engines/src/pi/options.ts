import { Schema } from "effect"
import { extraArgument, setting } from "../fields.ts"

const RESERVED = /^(--|-[pcr]|--(mode|print|continue|resume|session|session-id|no-session|fork))(=|$)/

export const Options = Schema.Struct({
  model: setting,
  /** Where a model's name is looked for first. */
  provider: setting,
  extra_args: Schema.optionalWith(Schema.Array(extraArgument(RESERVED)), { default: () => [] }),
})
export type Options = typeof Options.Type

/** The value that `extra_args` gives a flag. */
export const flagValue = ({ extra_args }: Options, flag: string): string | undefined =>
  extra_args.includes(flag) ? extra_args[extra_args.lastIndexOf(flag) + 1] : undefined
