import * as Command from "@effect/cli/Command"
import * as Descriptor from "@effect/cli/CommandDescriptor"
import { Effect } from "effect"
import { argument, type Leaf, leaf } from "../command.ts"
import { quit, USAGE } from "../exit.ts"
import { print } from "../shell.ts"

const WRITERS = new Map([
  ["bash", Descriptor.getBashCompletions],
  ["zsh", Descriptor.getZshCompletions],
  ["fish", Descriptor.getFishCompletions],
])

/** The library offers flags of its own, which we do not take: as words for bash, and as lines for zsh and fish. */
const STOCK_FLAGS = / --(completions|log-level|wizard)(?=[ "])|^.*('--|-l )(completions|log-level|wizard)\b.*\n?/gm

export const completions = (everything: Effect.Effect<Descriptor.Command<unknown>>): Leaf =>
  leaf(
    Command.make(
      "completions",
      { shell: argument("shell", "bash, zsh or fish") },
      Effect.fnUntraced(function* ({ shell }) {
        const write = WRITERS.get(shell)
        if (!write) return yield* quit(USAGE, "Name one of these shells: bash, zsh, fish.")
        yield* print((yield* write(yield* everything, "untether")).join("\n").replace(STOCK_FLAGS, ""))
      }),
    ),
    "Print a shell's completion script",
  )
