import * as Args from "@effect/cli/Args"
import type { CliApp } from "@effect/cli/CliApp"
import * as CliConfig from "@effect/cli/CliConfig"
import type * as Command from "@effect/cli/Command"
import * as Descriptor from "@effect/cli/CommandDescriptor"
import * as Options from "@effect/cli/Options"
import { Effect, Option, type Scope } from "effect"
import { quit, USAGE } from "./exit.ts"
import { type Entry, plainText, readHelp } from "./help-doc.ts"
import type { Shell } from "./shell.ts"

type Needs = Shell | CliApp.Environment

/** A command, with the types of its arguments put away. */
export interface Leaf {
  readonly name: string
  readonly about: string
  readonly entries: ReadonlyArray<Entry>
  readonly descriptor: Descriptor.Command<unknown>
  readonly run: (args: ReadonlyArray<string>) => Effect.Effect<void, unknown, Needs>
}

export interface Group {
  readonly name: string
  readonly about: string
  readonly leaves: readonly [Leaf, ...Array<Leaf>]
}

const CONFIG = CliConfig.make({ isCaseSensitive: true, showBuiltIns: false })

/** A negative number, or text with a space in it, is a value. */
const isFlag = (word: string) => /^--?[a-z][\w-]*(=|$)/i.test(word)

/**
 * Left alone, the parser takes an unknown flag for an argument, and a word such as `no` or `1` after a switch for its
 * value. So flags are checked here, and arguments are put behind `--`.
 */
const arrange = (args: ReadonlyArray<string>, entries: ReadonlyArray<Entry>) =>
  Effect.gen(function* () {
    const rest = [...args]
    const flags: Array<string> = []
    const words: Array<string> = []
    for (let word = rest.shift(); word !== undefined && word !== "--"; word = rest.shift()) {
      if (!isFlag(word)) {
        words.push(word)
        continue
      }
      const [name = ""] = word.split("=")
      const entry = entries.find(({ names }) => names.includes(name))
      if (!entry) return yield* Effect.fail(`There is no flag \`${name}\`.`)
      const values = entry.value && name === word ? rest.splice(0, 1) : []
      if (entry.value && !(values[0] ?? word.slice(name.length + 1)))
        return yield* Effect.fail(`\`${name}\` needs a value.`)
      flags.push(word, ...values)
    }
    return [...flags, "--", ...words, ...rest]
  })

export const leaf = <Name extends string, E, A>(
  { descriptor, handler }: Command.Command<Name, Needs | Scope.Scope, E, A>,
  about: string,
): Leaf => {
  const [name = ""] = Descriptor.getNames(descriptor)
  const entries = readHelp(Descriptor.getHelp(descriptor, CONFIG))
  const parse = Effect.fnUntraced(function* (args: ReadonlyArray<string>) {
    const parsed = yield* Effect.mapError(
      Descriptor.parse(descriptor, [name, ...(yield* arrange(args, entries))], CONFIG),
      ({ error }) => plainText(error).replace(/\.?$/, "."),
    )
    if (parsed._tag === "UserDefined" && parsed.leftover.length === 0) return parsed.value
    return yield* Effect.fail("There are too many arguments.")
  })
  return {
    ...{ name, about, entries, descriptor: Descriptor.withDescription(descriptor, about) },
    run: (args) =>
      parse(args).pipe(
        Effect.mapError((why) => quit(USAGE, `${why} Add \`--help\` for the usage.`)),
        Effect.flatMap(handler),
        Effect.scoped,
      ),
  }
}

export const flag = (name: string, about: string, opposite?: string) =>
  Options.withDescription(Options.boolean(name, { negationNames: opposite ? [opposite] : [] }), about)

export const option = (name: string, value: string, about: string) =>
  Options.text(name).pipe(
    Options.withPseudoName(value),
    Options.withDescription(about),
    Options.optional,
    Options.map(Option.getOrUndefined),
  )

export const configPath = option("config-path", "file", "The config, in place of the usual one")

export const argument = (name: string, about: string) => Args.withDescription(Args.text({ name }), about)

export const optionalArgument = (name: string, about: string) =>
  Args.map(Args.optional(argument(name, about)), Option.getOrUndefined)
