import { Schema } from "effect"
import { setting } from "../fields.ts"

const RESERVED = /^(--|-[pcr]|--(mode|print|continue|resume|session|session-id|no-session|fork))(=|$)/

const ExtraArgument = Schema.String.pipe(
  Schema.filter((flag) => !RESERVED.test(flag) || `${flag} is set by untether, so leave it out`),
)

export const Options = Schema.Struct({
  model: setting,
  /** Where a model's name is looked for first. */
  provider: setting,
  extra_args: Schema.optionalWith(Schema.Array(ExtraArgument), { default: () => [] }),
})
export type Options = typeof Options.Type

/** The value that `extra_args` gives a flag. */
export const flagValue = ({ extra_args }: Options, flag: string): string | undefined =>
  extra_args.includes(flag) ? extra_args[extra_args.lastIndexOf(flag) + 1] : undefined
