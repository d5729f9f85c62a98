import { parseArgs } from "node:util"
import { Schema } from "effect"
import { extraArgument, setting } from "../fields.ts"

/** Flags of `codex exec`, or ones that would go round the permission ladder. */
const REFUSED = /^(--(ask-for-approval|skip-git-repo-check|json|output-schema|output-last-message|color)|-o)(=|$)/

export const Options = Schema.Struct({
  extra_args: Schema.optionalWith(Schema.Array(extraArgument(REFUSED)), { default: () => ["-c", "notify=[]"] }),
  profile: setting,
})
export type Options = typeof Options.Type

/** The app-server refuses `--profile` and ignores `--model` and `--search`, so these are passed as settings. */
export const launchOf = ({ extra_args, profile }: Options) => {
  const { tokens } = parseArgs({
    args: [...extra_args],
    options: { profile: { type: "string", short: "p" }, model: { type: "string", short: "m" } },
    strict: false,
    tokens: true,
  })
  const flags = tokens.filter((token) => token.kind === "option").filter(({ name }) => /^(profile|model)$/.test(name))
  const lifted = flags.flatMap(({ index, inlineValue }) => (inlineValue ? [index] : [index, index + 1]))
  const given = (flag: string) => flags.findLast(({ name }) => name === flag)?.value
  const kept = extra_args
    .filter((_, index) => !lifted.includes(index))
    .flatMap((arg) => (arg === "--search" ? ["-c", 'web_search="live"'] : [arg]))
  return {
    // Without the last setting, a released thread stays locked for a minute.
    args: [...kept, "-c", "thread_unload_delay_secs=0", "app-server"],
    profile: profile ?? given("profile"),
    model: given("model"),
  }
}
